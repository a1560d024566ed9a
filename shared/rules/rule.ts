import type { Severity } from '../contract/severity.ts'
import type {
  DataEvent,
  DeltaEvent,
  EndEvent,
  MessagesEvent,
  Reading,
  ResultEvent,
  RunEvent,
  SpanEvent,
  StartEvent,
  TerminalEvent,
} from '../events/events.ts'
import type { Irregularity } from '../events/irregularity.ts'
import type { StreamMarks } from '../events/marks.ts'
import type { LabelledPosition, Position } from '../events/position.ts'
import type {
  CloseEntry,
  DownloadEntry,
  HeadEntry,
  LimitEntry,
  RequestEntry,
  TurnEntry,
} from '../formats/entries.ts'
import type { ModelEntry } from '../formats/model-entries.ts'
import type { ModelCall } from '../model/types.ts'
import type { Profile } from '../profiles/profile.ts'
import type { WireFrame } from '../stream/wire-frame.ts'
import type { Block } from '../transcript/blocks.ts'
import type { PatchFailure, TurnData } from '../transcript/data-tracker.ts'
import type { Pause } from '../transcript/pauses.ts'
import type { BlockTracker, TrackedBlock } from './block-tracker.ts'
import type { Basis, Finding } from './finding.ts'

export interface Rule {
  id: string
  family: string
  severity: Severity
  basis: Basis
  /** When it fires. */
  summary: string
  /** The general fix. A finding may give a more specific one. */
  fix: string
  /** As an error it fails the turn, whatever the terminal frame says. */
  failsTurn?: boolean
  /** It judges a request that another client made, and so is in force only for such a turn. */
  party?: 'client'
  /** Called once for each turn. */
  watch(context: RuleContext): RuleHooks
}

export type RuleVariant = Partial<Pick<Rule, 'severity' | 'basis' | 'summary' | 'fix'>>

/** What has been observed of a turn so far. Rules see no transcript, row or other finding. */
export interface ObservedTurn {
  readonly number: number
  readonly request: RequestEntry
  readonly head: HeadEntry | null
  readonly close: CloseEntry | null
  /** Every entry but the chunks. */
  readonly events: readonly TurnEntry[]
  /** The position of the frame or entry that a hook is called for. */
  readonly position: Position
  readonly headPosition: Position | null
  readonly firstFrame: LabelledPosition | null
  readonly lastFrame: LabelledPosition | null
  readonly frameCount: number
  readonly marks: StreamMarks
  readonly oversize: boolean
  readonly uncheckedBody: string | null
  /** The state with its patches applied, which is too costly to work out twice. */
  readonly data: TurnData
}

/** What the client of a turn had been told before it. */
export interface EarlierTurns {
  /** Those that the agent waits for; null where that was not seen. */
  pauses: readonly Pause[] | null
  /** The agent made this call, ended its run, and has never sent the result. */
  leftWithoutResult(callId: string): boolean
}

export interface RuleContext {
  before: EarlierTurns
  /** Turns that were not recorded may have added to the state that this one begins with. */
  mayMissState: boolean
  turn: ObservedTurn
  profile: Profile
  /** The tracker's state before the event that a hook is given. */
  tracker: BlockTracker
  /** The calls of the turns that this one resumes, by id. */
  earlierCalls: ReadonlyMap<string, Block>
  /** The pauses of the turn that this one resumes. */
  answeredPauses: readonly Pause[]
  /** The file's name by the secret of its link, for every link issued in the thread so far. */
  links: ReadonlyMap<string, string>
  /** Returns the finding that the report became, or was merged into. */
  report(report: Report): Finding
}

export interface Report {
  /** Reports of one rule and cause become one finding. By default the rule's id. */
  cause?: string
  /** A function, where building the text for every repeat would be slow. */
  message: string | (() => string)
  fix?: string | undefined
  severity?: Severity
  /** Set when this case has a weaker basis than the rule. */
  basis?: Basis | undefined
  /** The finding is the client's: always, or if the client has broken one of these rules. */
  ofClient?: boolean | readonly string[]
  /** By default the latest position. */
  at?: Position | null | undefined
}

/** Events reach these hooks repaired, and only up to the terminal frame. */
export interface RuleHooks {
  request?(request: RequestEntry): void
  head?(head: HeadEntry): void
  /** A piece of the body, cut anywhere. */
  text?(text: string): void
  everyFrame?(frame: WireFrame, reading: Reading | null): void
  /** Skips flawless deltas, which are nearly all frames. `reading` is null without a JSON object. */
  frame?(frame: WireFrame, reading: Reading | null): void
  frameAfterTerminal?(frame: WireFrame, reading: Reading | null): void
  heartbeat?(comment: string): void
  strayLine?(line: string): void
  invalidBytes?(frame: WireFrame): void
  oversize?(what: string): void
  irregularity?(irregularity: Irregularity): void
  run?(event: RunEvent): void
  span?(event: SpanEvent): void
  start?(event: StartEvent): void
  /** `block` is undefined where the id is not open. */
  delta?(event: DeltaEvent, block: TrackedBlock | undefined): void
  end?(event: EndEvent, block: TrackedBlock | undefined): void
  result?(event: ResultEvent): void
  messages?(event: MessagesEvent): void
  data?(event: DataEvent): void
  patchFailed?(event: DataEvent, failure: PatchFailure): void
  terminal?(event: TerminalEvent): void
  limit?(limit: LimitEntry): void
  download?(download: DownloadEntry): void
  /**
   * `call` already includes the entry. May be called after the close, but never for an unassigned
   * call.
   */
  model?(entry: ModelEntry, call: ModelCall): void
  /** A line of the recording is lost. No hook is called after this one. */
  gap?(): void
  close?(close: CloseEntry): void
}

export type RuleDefinition = Omit<Rule, 'family'>

export function family(name: string, rules: RuleDefinition[]): Rule[] {
  return rules.map((rule) => ({ ...rule, family: name }))
}
