import { CircleX, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Severity } from '../../shared/contract/severity.ts'

const ICONS = { error: CircleX, warning: TriangleAlert, note: Info }

export function SeverityIcon({ severity }: { severity: Severity }): ReactNode {
  const Icon = ICONS[severity]
  return (
    <Icon role="img" aria-label={severity} className={`tone-${severity}`} color="var(--tone)" />
  )
}
