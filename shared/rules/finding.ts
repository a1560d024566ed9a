import { SEVERITIES, type Severity } from '../contract/severity.ts'
import { plural } from '../text.ts'

/**
 * Whether the rule is stated by its source, comes from an earlier draft, or is our interpretation.
 */
export type Basis = 'stated' | 'draft' | 'inferred'

/** In `message` and `fix`, backticks mark code. Both may quote the agent, so they stay text. */
export interface Finding {
  rule: string
  /** Distinguishes the findings of one rule. It stays the same when a message is reworded. */
  cause: string
  severity: Severity
  basis: Basis
  /** The agent's frame, from 1, where the fault first showed. */
  frame: number | null
  /** The index of its position in the turn, which is also its row on the timeline. */
  row: number
  t: number
  count: number
  message: string
  fix: string
  /** Missing for the agent's. */
  party?: 'client'
}

type HasSeverity = Pick<Finding, 'severity'>

export function isFault({ severity }: HasSeverity): boolean {
  return severity !== 'note'
}

export function bySeverity(a: HasSeverity, b: HasSeverity): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)
}

export function countOf(severity: Severity, findings: readonly HasSeverity[]): number {
  return findings.filter((finding) => finding.severity === severity).length
}

/** As in "1 error, 2 notes". */
export function describeCounts(findings: readonly HasSeverity[]): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const count = countOf(severity, findings)
    return count > 0 ? [plural(count, severity)] : []
  })
  return counts.join(', ') || 'no findings'
}

export function firstError({ findings }: { findings: readonly Finding[] }): Finding | undefined {
  return findings.find(({ severity }) => severity === 'error')
}
