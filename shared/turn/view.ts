import type { ApprovalVerdict } from '../contract/approval-policy.ts'
import type {
  CloseEntry,
  Decision,
  HeadEntry,
  Outcome,
  Phase,
  RecordingHeader,
  ReplyEntry,
  RequestEntry,
  TurnEntry,
} from '../formats/entries.ts'
import type { Json, JsonObject } from '../json.ts'
import type { Finding, Severity } from '../rules/finding.ts'

// What the fold makes of a log. Views are updated in place and their lists only grow, so that one
// more frame costs the same on any turn. `version` tells that something changed.

export interface ThreadView {
  readonly header: RecordingHeader
  readonly version: number
  /** The last title given, or else the first message. */
  readonly title: string
  /** Turn `n` is at index `n - 1`. */
  readonly turns: readonly TurnView[]
}

export interface TurnView {
  readonly number: number
  readonly version: number
  readonly parent: TurnView | null
  /** The turn whose pauses this one answers. */
  readonly resumed: TurnView | null
  readonly request: RequestEntry
  readonly head: HeadEntry | null
  readonly close: CloseEntry | null
  /** Every entry but the chunks. */
  readonly events: readonly TurnEntry[]
  readonly rows: readonly Row[]
  /** Only from frames that the platform could read, in the order of their start. */
  readonly blocks: readonly Block[]
  /** No block is withdrawn or a subagent, so a view can show them without a walk through all. */
  readonly plainBlocks: boolean
  readonly findings: readonly Finding[]
  readonly phases: readonly PhaseChange[]
  readonly pauses: readonly Pause[]
  /** Null until the turn has closed. */
  readonly outcome: Outcome | null
  /** The last message. */
  readonly answer: string | null
  /** The conversation after this turn, under a profile that sends it back. */
  readonly messages: readonly object[] | null
  /** From a `RUN_ERROR`. The code is for operators, never for the end user. */
  readonly error: { message: string; code: string | null } | null
  /** The terminal frame that the platform could read. */
  readonly terminal: Row | null
  /** `terminal` ends a replayed run, so the platform waits for the requested one. */
  readonly awaitsRun: boolean
  readonly frameCount: number
  readonly marks: StreamMarks
  /** The stream passed one of Turnscope's own limits: the platform must cut it. */
  readonly oversize: boolean
  /** The start of a body that is not judged, after a wrong status or content type. */
  readonly unjudgedBody: string | null
  /** The state, activities and files once `row` had arrived; now, without one. */
  dataAt(row?: number): TurnData
  /**
   * Call until false to make the first `dataAt(row)` quick. Like that call, it changes in place what
   * an earlier one returned.
   */
  prepareRewind(): boolean
}

export interface PhaseChange {
  phase: Phase
  t: number
  /** The last row at that moment. */
  row: number
}

export interface StreamMarks {
  firstByte: number | null
  firstFrame: number | null
  firstText: number | null
  /** Between two reads, or between the request and the first. */
  longestSilence: { from: number; to: number } | null
  /** From a `CUSTOM` frame named `turn-timing`. */
  agentPhases: Record<string, number> | null
}

export type BlockKind = 'text' | 'reasoning' | 'tool' | 'step' | 'subagent'

export type RowKind =
  | BlockKind
  | 'state'
  | 'run'
  | 'custom'
  /** A frame or line that means nothing to the platform. */
  | 'unread'
  | 'heartbeat'
  /** The request, the response head, a limit, the close. */
  | 'http'
  | 'download'
  /** Stop, a reply, an expired link. */
  | 'user'

/** A line of the timeline: a frame, or something else that was observed. Times never go back. */
export interface Row {
  index: number
  t: number
  /** The agent's frames count from 1; null for every other row. */
  frame: number | null
  origin: 'agent' | 'platform' | 'user'
  kind: RowKind
  /** The frame's type, or a short label such as `heartbeat` or `HTTP 200`. */
  type: string
  /** The id of the message, call or step. */
  id: string | null
  /** What followed `data:`; the line itself, or a sentence, for a row that is no such frame. */
  raw: string
  block: Block | null
  /** How long the block's text was after this row; -1 unless the row is a delta. */
  textEnd: number
  /** Every finding that this row is an occurrence of. */
  findings: Finding[] | null
  severity: Severity | null
}

export const LONG_TEXT = 1024 * 1024

export interface Block {
  kind: BlockKind
  id: string
  /** Of the tool, step or subagent; the role of a message that is not the assistant's. */
  name: string
  /** The message, the reasoning or the joined arguments. Read it sparingly: a read flattens it. */
  text: string
  /** `text` as it was when it passed `LONG_TEXT`. Reading this spares flattening a flood. */
  opening?: string
  start: Row
  /** The rows that added to `text`. */
  deltas: Row[]
  end: Row | null
  /** The agent left it open; `end` is then the row at which the turn ended. */
  leftOpen: boolean
  result: ToolResult | null
  /** The id of the subagent that made it. */
  subagent: string | null
  /** Set where the block restates a call of the turn that this one resumes, to hold its result. */
  resumes: Block | null
  /** The snapshot of the messages that dropped it, or gave it another text in a new block. */
  withdrawn?: Row
}

export interface ToolResult {
  row: Row
  content: string
  status: 'ok' | 'failed' | 'not-executed'
}

export interface TurnData {
  /** What the platform kept. It carries over from the turn before. */
  state: Json
  /** The last value offered for each key that it dropped in this turn. */
  dropped: JsonObject
  activities: Activity[]
  /** Announced in this turn. */
  files: DeliveredFile[]
}

export interface Activity {
  id: string
  content: Json
}

export interface DeliveredFile {
  name: string
  url: string | null
  mime: string | null
}

/** An interrupt, or a call of a frontend tool, as a card. */
export interface Pause {
  /** Unique in its turn only. */
  interruptId: string
  /** As the agent named it, such as `choice`. */
  kind: string
  card: 'approval' | 'questions' | 'sign-in'
  message: string
  tool: PausedTool | null
  questions: Question[]
  authorizeUrl: string | null
  expiresAt: string | null
  raw: JsonObject
  policy: ApprovalVerdict | null
  answers: Map<string, Json>
  /** `answered` once every question is. */
  decision: Decision | 'answered' | null
  decidedBy: ReplyEntry['by'] | null
  /** A later message passed over it, and so it takes no reply. */
  abandoned?: boolean
}

/** As far as the interrupt and its tool call tell. */
export interface PausedTool {
  callId: string | null
  name: string | null
  args: string | null
  application: string | null
  writes: boolean | null
  alwaysAsk: boolean
}

export interface Question {
  key: string
  label: string
  type: 'text' | 'number' | 'boolean' | 'json'
  suggestions: Json[]
  /** The value that the agent proposed. */
  initial: Json | undefined
  /** It may be answered with null, which leaves it out. */
  optional: boolean
}
