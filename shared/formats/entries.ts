import type { ApprovalVerdict } from '../contract/approval-policy.ts'
import type { LimitName, Limits } from '../contract/limits.ts'
import type { ProfileId } from '../contract/profile.ts'
import type { Json, JsonObject } from '../json.ts'
import type { RuleOverrides } from '../rules/finding.ts'

/** The first line of a recording. Every other line is an `Entry`. */
export interface RecordingHeader {
  format: 'turnscope-recording'
  version: 1
  /** The `threadId` of the main branch. */
  threadId: string
  createdAt: string
  agent: { id: string; name: string; url: string }
}

export type Entry = TurnEntry | TitleEntry

export type TurnEntry =
  | RequestEntry
  | SentEntry
  | HeadEntry
  | ChunkEntry
  | PhaseEntry
  | LimitEntry
  | StopEntry
  | CloseEntry
  | DownloadEntry
  | ExpireEntry
  | PolicyEntry
  | ReplyEntry
  | EchoEntry
  | TimingEntry

/** Names the thread. The last one counts. */
export interface TitleEntry {
  kind: 'title'
  title: string
}

interface Observed {
  /** Turns are numbered from 1 in the order of their requests, across all branches. */
  turn: number
  /** Milliseconds since the turn's request, on a monotonic clock. */
  t: number
}

export interface RequestEntry extends Observed {
  kind: 'request'
  /** Wall time, ISO 8601. */
  at: string
  /** The turn before this one on its branch. */
  parent: number | null
  /** As sent: `<threadId>:<branch>` on a fork. */
  threadId: string
  runId: string
  userId: string | null
  /** What the user wrote, without any notice of the platform's. */
  text: string
  action: TurnAction
  attachments: SentAttachment[]
  /** The lines that the platform added to `input` for withheld files. */
  notices: string[]
  url: string
  /** The value is null for each of the agent's own headers. */
  headers: [name: string, value: string | null][]
  body: JsonObject
  settings: TurnSettings
  /** Why the endpoint was degraded when the turn began. */
  degraded?: string
}

/** What the user did to start a turn. `of` is the turn that was edited, resent or answered. */
export type TurnAction =
  | { type: 'send' }
  | { type: 'fork'; of: number }
  | { type: 'resend'; of: number; sameRunId: boolean }
  | { type: 'resume'; of: number }
  /** A stream captured elsewhere: its request, its times and any earlier turn are unknown. */
  | { type: 'capture' }

export interface TurnSettings {
  profile: ProfileId
  /** In force: all null while `debugging`. */
  limits: Limits
  production: boolean
  debugging: boolean
  rules: RuleOverrides
}

export type LinkState = 'valid' | 'expired' | 'withheld' | { expiresAfterMs: number }

export interface SentAttachment {
  id: string
  name: string
  mime: string
  sizeBytes: number
  link: LinkState
  /** Null when withheld. The last path segment is the link's secret. */
  url: string | null
}

/** The connection is open and the request is on its way. */
export interface SentEntry extends Observed {
  kind: 'sent'
}

export interface HeadEntry extends Observed {
  kind: 'head'
  status: number
  /** Names in lower case. */
  headers: [name: string, value: string][]
}

/** One read of the (inflated) body: `text` where it is whole UTF-8, else `base64`. */
export type ChunkEntry = Observed & { kind: 'chunk' } & ({ text: string } | { base64: string })

export const OUTCOMES = ['completed', 'interrupted', 'failed', 'stopped'] as const
export const PHASES = ['connecting', 'waiting', 'streaming', 'closing', ...OUTCOMES] as const
export type Outcome = (typeof OUTCOMES)[number]
export type Phase = (typeof PHASES)[number]

/** A transition of the lifecycle machine. */
export interface PhaseEntry extends Observed {
  kind: 'phase'
  phase: Phase
}

export interface LimitEntry extends Observed {
  kind: 'limit'
  limit: LimitName
  ms: number
}

/** The user pressed Stop. */
export interface StopEntry extends Observed {
  kind: 'stop'
}

export const CLOSE_REASONS = [
  /** The agent ended the body. */
  'ended',
  /** The socket broke after the response head. */
  'dropped',
  /** No response head came; `detail` says why. */
  'unreachable',
  /** The platform would not call this address; `detail` says why. */
  'url-refused',
  /** The platform refused the turn, as the endpoint is unavailable; `detail` says why. */
  'unavailable',
  'stopped',
  /** A time limit ran out; a `limit` entry comes before. */
  'limit',
  /** Still open past the grace after its terminal frame. */
  'lingered',
  'too-large',
  /** The platform had read enough of a reply that is no stream. */
  'not-a-stream',
  /** Turnscope quit, was killed or could not write the log. No fault of the agent's. */
  'abandoned',
] as const
export type CloseReason = (typeof CLOSE_REASONS)[number]

export interface CloseEntry extends Observed {
  kind: 'close'
  reason: CloseReason
  detail?: string
  /** What to do about it, where the cause tells more than the rule's general fix. */
  fix?: string
}

/** A request to an attachment link. It belongs to the running turn, or else to the latest. */
export interface DownloadEntry extends Observed {
  kind: 'download'
  attachmentId: string
  name: string
  /** The turn whose request carried the link. */
  linkTurn: number
  status: number
  /** The names of the agent's own headers that came with their right value. */
  authHeaders: string[]
}

/** The user expired a link. */
export interface ExpireEntry extends Observed {
  kind: 'expire'
  attachmentId: string
  name: string
  linkTurn: number
}

/** What the approval policy made of an approval. */
export interface PolicyEntry extends Observed, ApprovalVerdict {
  kind: 'policy'
  interruptId: string
}

export const DECISIONS = ['approved', 'rejected', 'authorized'] as const
export type Decision = (typeof DECISIONS)[number]

/** A decision on a pause, or the answer to one of its questions. */
export type Reply = { interruptId: string } & (
  | { decision: Decision }
  | { question: string; value: Json }
)

/** Belongs to the turn that paused. */
export type ReplyEntry = Observed &
  Reply & {
    kind: 'reply'
    by: { userId: string | null } | 'policy'
  }

/** Where the agent echoed a header value, so that an export can mask it without knowing it. */
export interface EchoEntry extends Observed {
  kind: 'echo'
  header: string
  /** Byte offsets into the turn's whole body, the end exclusive: the pieces of one value. */
  ranges: [start: number, end: number][]
  /** With it, `ranges` are indices into that text of the turn's last entry that is no echo. */
  field?: string
}

export type TimingEntry = Observed & { kind: 'timing' } & (
    | { part: 'store'; totalMs: number; slowestMs: number }
    /** On the turn's own axis; null for what did not happen. */
    | { part: 'window'; phases: WindowPhases }
  )

export interface WindowPhases {
  firstChunk: number | null
  firstText: number | null
  firstPaint: number | null
  end: number | null
}
