import { agUiRules } from './ag-ui.ts'
import { answerRules } from './answer.ts'
import { attachmentRules } from './attachments.ts'
import { blockRules } from './blocks.ts'
import { connectionRules } from './connection.ts'
import { deliveryRules } from './delivery.ts'
import { frameRules } from './frames.ts'
import { framingRules } from './framing.ts'
import { interruptRules } from './interrupts.ts'
import type { Rule } from './rule.ts'
import { runRules } from './run.ts'
import { stateRules } from './state.ts'
import { timeRules } from './time.ts'
import { toolRules } from './tools.ts'

export const EOS_RULES: readonly Rule[] = [
  ...connectionRules,
  ...deliveryRules,
  ...framingRules,
  ...frameRules,
  ...runRules,
  ...blockRules,
  ...answerRules,
  ...toolRules,
  ...timeRules,
  ...stateRules,
  ...attachmentRules,
  ...interruptRules,
]

export const RULES: readonly Rule[] = [...EOS_RULES, ...agUiRules]

export function ruleById(id: string): Rule | undefined {
  return RULES.find((rule) => rule.id === id)
}
