import type { Profile } from '../profiles/profile.ts'
import { CHECKS, type CheckId, checksOf, type Prompts } from './checks.ts'
import type { Need } from './results.ts'

/** The settings and features that are available to a run of the check. */
export interface CheckPlan {
  profile: Profile
  headerCount: number
  prompts: Prompts
  /** Turnscope answers the agent's model calls. */
  model: boolean
  /** Turnscope started the agent, so it can restart it. */
  started: boolean
  allowApprove: boolean
}

export const HOW_TO_TEST = {
  model: 'It needs Turnscope to play the model, as with `--model stand-in`.',
  start: 'It needs a restart: start the agent with `--start`, or use `--wait-for-restart`.',
  tool: 'It needs a `tool` prompt that makes the agent run a harmless tool.',
  approval: 'It needs an `approval` prompt that makes the agent ask before it runs a tool.',
  'allow-approve': 'It needs `--allow-approve`, since the tool then really runs.',
} satisfies Partial<Record<Need, string>>

export type Requirement = keyof typeof HOW_TO_TEST

/** The first requirement of the check that the plan does not meet. */
export function missingRequirement(id: CheckId, plan: CheckPlan): Requirement | undefined {
  const has: Record<Requirement, boolean> = {
    model: plan.model,
    start: plan.started,
    tool: plan.prompts.tool.trim() !== '',
    approval: plan.prompts.approval.trim() !== '',
    'allow-approve': plan.allowApprove,
  }
  return CHECKS[id].needs?.find((need) => !has[need])
}

const authTurns = ({ profile, headerCount }: CheckPlan): number =>
  profile.checks.includes('auth') ? 2 * headerCount : 0

export function mostTurns(plan: CheckPlan): number {
  const { profile, prompts, model } = plan
  const checks = checksOf(profile).filter((id) => !missingRequirement(id, plan))
  const own = checks.reduce((sum, id) => sum + CHECKS[id].turns, 0)
  const slowTurns = checks.includes('heartbeat') ? Number(model) + Number(!!prompts.slow.trim()) : 0
  // `long-ids` retries with UUIDs if the agent rejects a numeric id.
  const retry = profile.idFormat === 'uuid' ? 1 : 0
  return own + slowTurns + retry + authTurns(plan)
}

export function describePlan(plan: CheckPlan): string {
  const authCount = authTurns(plan)
  const authNote = authCount > 0 ? `, ${authCount} of them with a missing or wrong header` : ''
  const approves = missingRequirement('approve-once', plan)
    ? 'It never approves an interrupt.'
    : 'It approves what the `approval` prompt asks for, so that tool really runs.'
  const restarts = plan.started ? ' It restarts the agent.' : ''
  return `The check sends up to ${mostTurns(plan)} turns${authNote}. ${approves}${restarts}`
}
