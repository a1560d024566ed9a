import type { Outcome, SentAttachment } from '../formats/entries.ts'
import type { AgentSettings } from '../formats/settings.ts'
import type { JsonObject } from '../json.ts'
import type { Block, Pause, TurnView } from '../turn/view.ts'
import type { FinishEvent, FrameReader } from './events.ts'
import type { Limits } from './limits.ts'

export const PROFILE_IDS = ['eos'] as const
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
  createReader(): FrameReader
  /** `calls` are the tool calls of the turn, after those of the turns that it resumes. */
  conclude(finish: FinishEvent, calls: readonly Block[]): Conclusion
  /** The keys of the state that are kept; null keeps any state. */
  stateKeys: readonly string[] | null
  /** The frames that the platform emits itself: at the start, and after an agent's frame. */
  ownFrames: { opening: string | null; after: ReadonlyMap<string, string> }
  /** The ids of the rules in force. */
  rules: ReadonlySet<string>
  /** The ids of the onboarding checks that apply. */
  checks: readonly string[]
  /** Whether another run may follow a terminal frame, so that the platform waits for the close. */
  severalRuns: boolean
}

export interface Conclusion {
  outcome: Outcome
  pauses: Pause[]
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
