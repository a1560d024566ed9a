import type { ReactNode } from 'react'

/** Null for anything but an absolute http(s) address. */
export function webUrl(address: string | undefined): URL | null {
  const url = address && URL.canParse(address) ? new URL(address) : null
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : null
}

export interface ExternalLinkProps {
  href?: string
  className?: string
  children?: ReactNode
}

/** Opens outside the app. With any other address than http(s) it is only text. */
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
