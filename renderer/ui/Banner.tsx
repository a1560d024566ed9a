import type { ReactNode } from 'react'
import type { Severity } from '../../shared/contract/severity.ts'
import { CodeText } from './CodeText.tsx'
import { SeverityIcon } from './SeverityIcon.tsx'
import './Banner.css'

export interface BannerProps {
  severity: Severity
  actions?: ReactNode
  children: ReactNode
}

export function Banner({ severity, actions, children }: BannerProps): ReactNode {
  return (
    <div className={`banner tone-${severity}`} role={severity === 'error' ? 'alert' : 'status'}>
      <SeverityIcon severity={severity} />
      <div className="banner-text">{children}</div>
      {actions}
    </div>
  )
}

interface TextBannerProps {
  severity: Severity
  text: string | null | undefined
}

/** A banner for a message in which backticks mark code. Renders nothing without a message. */
export function TextBanner({ severity, text }: TextBannerProps): ReactNode {
  return (
    text && (
      <Banner severity={severity}>
        <CodeText text={text} />
      </Banner>
    )
  )
}
