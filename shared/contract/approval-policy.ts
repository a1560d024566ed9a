export const APPROVAL_MODES = ['ask', 'run-without-asking'] as const
export type ApprovalMode = (typeof APPROVAL_MODES)[number]

export const APPROVAL_MODE_LABELS: Record<ApprovalMode, string> = {
  ask: 'Ask before each action',
  'run-without-asking': 'Run without asking',
}

export const APPROVAL_SETTINGS = ['tool', 'agent', 'default'] as const

export interface ApprovalSettings {
  toolAlwaysAsks: boolean
  agentMode: ApprovalMode | null
  defaultMode: ApprovalMode
}

export interface ApprovalDecision {
  ask: boolean
  /** The setting that decided: the first one that has a value. */
  setting: (typeof APPROVAL_SETTINGS)[number]
}

export function decideApproval(settings: ApprovalSettings): ApprovalDecision {
  if (settings.toolAlwaysAsks) return { ask: true, setting: 'tool' }
  if (settings.agentMode) return { ask: settings.agentMode === 'ask', setting: 'agent' }
  return { ask: settings.defaultMode === 'ask', setting: 'default' }
}

export function describeApproval({ ask, setting }: ApprovalDecision): string {
  if (setting === 'tool') return "the tool's own Always ask"
  const mode = APPROVAL_MODE_LABELS[ask ? 'ask' : 'run-without-asking']
  return `${setting === 'agent' ? "the agent's mode" : 'the default for all agents'} (${mode})`
}
