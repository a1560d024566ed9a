import type { Json, JsonObject } from '../json.ts'
import type { BlockKind, RowKind } from '../turn/view.ts'

// What frames mean, whichever way a profile spells them.

export interface StartEvent {
  op: 'start'
  kind: BlockKind
  id: string
  name: string
  subagent?: string
}

export interface DeltaEvent {
  op: 'delta'
  kind: BlockKind
  id: string
  delta: string
}

export interface EndEvent {
  op: 'end'
  kind: BlockKind
  id: string
}

export interface ResultEvent {
  op: 'result'
  id: string
  content: Json
}

export type DataEvent =
  | { op: 'state'; state: Json }
  | { op: 'state-patch'; patch: Json }
  | { op: 'activity'; id: string; content: Json }
  | { op: 'activity-patch'; id: string; patch: Json }
  | { op: 'custom'; name: string; value: Json }

export interface FinishEvent {
  op: 'finish'
  /** Null for a success. */
  interrupts: Json[] | null
}

export interface ErrorEvent {
  op: 'error'
  message: string
  code: string | null
}

export type TerminalEvent = FinishEvent | ErrorEvent

export type AgentEvent =
  StartEvent | DeltaEvent | EndEvent | ResultEvent | DataEvent | TerminalEvent

export type FieldProblem =
  | { cause: 'no-type'; keys: string[] }
  | { cause: 'type-spelling'; found: string; expected: string }
  | { cause: 'misspelt'; found: string; expected: string }
  | { cause: 'missing'; expected: string }
  | { cause: 'wrong-type'; field: string; found: Json; expected: string }

/** What a profile makes of one frame. */
export interface Reading {
  /** In its right spelling. */
  type: string
  kind: RowKind
  /** Repaired, where there are problems. */
  events: AgentEvent[]
  /** With any, the platform cannot read the frame. */
  problems: FieldProblem[] | null
  /** Part of its meaning is past repair. */
  lost: boolean
  /** The platform does not handle its type. */
  ignored: boolean
}

/** One for each turn, since a frame may lean on those before it. */
export type FrameReader = (frame: JsonObject) => Reading
