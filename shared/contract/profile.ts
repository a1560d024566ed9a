import type { SentAttachment } from '../formats/entries.ts'
import type { AgentSettings } from '../formats/settings.ts'
import type { JsonObject } from '../json.ts'
import type { TurnView } from '../turn/view.ts'
import type { Limits } from './limits.ts'

export const PROFILE_IDS = ['eos', 'ag-ui'] as const
export type ProfileId = (typeof PROFILE_IDS)[number]

/** All that differs between two contracts. */
export interface Profile {
  id: ProfileId
  title: string
  limits: Limits
  runUrl(base: string): string
  /** Null where the contract has no health endpoint. */
  healthUrl(base: string): string | null
  buildRequest(draft: RequestDraft): JsonObject
  /** The ids of the rules in force. */
  rules: ReadonlySet<string>
  /** The ids of the onboarding checks that apply. */
  checks: readonly string[]
  /** Whether another run may follow a terminal frame, so that the platform waits for the close. */
  severalRuns: boolean
}

export interface RequestDraft {
  agent: AgentSettings
  threadId: string
  runId: string
  userId: string | null
  text: string
  attachments: readonly SentAttachment[]
  /** One line for each withheld file. */
  notices: readonly string[]
  /** The turns before this one on its branch, oldest first. */
  earlier: readonly TurnView[]
  /** The agent has not yet been told of this branch. */
  opensBranch: boolean
  /** The turn whose pauses, all answered, this one resumes. */
  resumes: TurnView | null
}
