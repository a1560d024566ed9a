export const SEVERITIES = ['error', 'warning', 'note'] as const
export type Severity = (typeof SEVERITIES)[number]

/** Whether the rule's source says so, an earlier draft does, or it is our own reading. */
export type Basis = 'stated' | 'draft' | 'inferred'

export type RuleOverrides = Record<string, Severity | 'off'>

/** In `message` and `fix`, backticks mark code. Both may quote the agent, so they stay text. */
export interface Finding {
  rule: string
  severity: Severity
  basis: Basis
  /** The agent's frame, from 1, where the fault first showed. */
  frame: number | null
  /** Index into the turn's rows. */
  row: number
  t: number
  count: number
  message: string
  fix: string
}
