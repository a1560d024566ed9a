import { Circle, CircleCheck, CircleMinus, CircleX, LoaderCircle } from 'lucide-react'
import type { ReactNode } from 'react'

const STYLES = {
  pass: [CircleCheck, 'var(--success)'],
  passed: [CircleCheck, 'var(--success)'],
  fail: [CircleX, 'var(--error)'],
  failed: [CircleX, 'var(--error)'],
  untested: [CircleMinus, 'var(--text-muted)'],
  skipped: [CircleMinus, 'var(--text-muted)'],
  cancelled: [CircleMinus, 'var(--text-muted)'],
  pending: [Circle, 'var(--border-strong)'],
  running: [LoaderCircle, 'var(--accent)'],
} as const

/** The status of a check, a step or a whole run. */
export function VerdictIcon({ verdict }: { verdict: keyof typeof STYLES }): ReactNode {
  const [Icon, color] = STYLES[verdict]
  return (
    <Icon
      role="img"
      aria-label={verdict}
      color={color}
      className={verdict === 'running' ? 'spin' : undefined}
    />
  )
}
