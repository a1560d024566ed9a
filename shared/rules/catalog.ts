import { PROFILE_IDS, type ProfileId } from '../contract/profile-id.ts'
import { agUiCallRules } from './ag-ui/calls.ts'
import { agUiFrameRules } from './ag-ui/frames.ts'
import { agUiMessageRules } from './ag-ui/messages.ts'
import { agUiRunRules } from './ag-ui/runs.ts'
import { AG_UI_FATAL_RULES, AG_UI_VARIANTS } from './ag-ui-variants.ts'
import { answerRules } from './answer.ts'
import { attachmentRules } from './attachments.ts'
import { blockRules } from './blocks.ts'
import { agUiClientRules, clientRules } from './client.ts'
import { connectionRules } from './connection.ts'
import { agUiContentRules, contentRules } from './content/content.ts'
import { deliveryRules } from './delivery.ts'
import { frameRules } from './frames.ts'
import { framingRules } from './framing.ts'
import { interruptRules } from './interrupts.ts'
import { modelRules } from './model.ts'
import { recordingRules } from './recording.ts'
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
  ...contentRules,
  ...toolRules,
  ...timeRules,
  ...stateRules,
  ...attachmentRules,
  ...interruptRules,
  ...recordingRules,
  ...modelRules,
  ...clientRules,
]

const AG_UI_ONLY_RULES = [
  ...agUiRunRules,
  ...agUiFrameRules,
  ...agUiMessageRules,
  ...agUiCallRules,
  ...agUiContentRules,
  ...agUiClientRules,
]

export const RULES: readonly Rule[] = [...EOS_RULES, ...AG_UI_ONLY_RULES]

const RULES_BY_PROFILE: Record<ProfileId, readonly Rule[]> = {
  eos: EOS_RULES,
  'ag-ui': RULES.flatMap((rule) => {
    const variant = AG_UI_ONLY_RULES.includes(rule) ? {} : AG_UI_VARIANTS.get(rule.id)
    return variant ? { ...rule, ...variant, failsTurn: AG_UI_FATAL_RULES.has(rule.id) } : []
  }),
}

/** The profile's rules, each with its severity, basis and wording under that profile. */
export function rulesOfProfile(profile: ProfileId): readonly Rule[] {
  return RULES_BY_PROFILE[profile]
}

export function profilesOf({ id }: Rule): ProfileId[] {
  return PROFILE_IDS.filter((profile) => RULES_BY_PROFILE[profile].some((rule) => rule.id === id))
}

export function ruleById(id: string): Rule | undefined {
  return RULES.find((rule) => rule.id === id)
}
