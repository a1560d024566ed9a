import type { ReactNode } from 'react'
import { webUrl } from '../../ui/web-url.ts'

export interface ExternalLinkProps {
  href?: string
  className?: string
  children?: ReactNode
}

/** Opens outside the app. An address that is not http(s) is rendered as plain text. */
export function ExternalLink({ href, className, children }: ExternalLinkProps): ReactNode {
  const url = webUrl(href)
  if (!url) return <span title="Not a link: only http(s) addresses open.">{children}</span>
  return (
    <a
      href={url.href}
      title={url.href}
      className={className}
      target="_blank"
      rel="noopener noreferrer"
    >
      {children}
    </a>
  )
}
