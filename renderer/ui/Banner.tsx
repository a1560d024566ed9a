import type { ReactNode } from 'react'
import type { Severity } from '../../shared/contract/severity.ts'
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
