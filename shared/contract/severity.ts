export const SEVERITIES = ['error', 'warning', 'note'] as const
export type Severity = (typeof SEVERITIES)[number]

export type RuleOverrides = Record<string, Severity | 'off'>
