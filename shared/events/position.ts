export type PositionKind =
  | 'text'
  | 'reasoning'
  | 'tool'
  | 'step'
  | 'subagent'
  | 'state'
  | 'run'
  | 'custom'
  /** A frame or line that means nothing to the platform. */
  | 'unread'
  | 'heartbeat'
  /** The request, the response head, a limit, the close. */
  | 'http'
  | 'download'
  /** A call from the agent to its model. */
  | 'model'
  /** What a started agent printed, its exit or its restart. */
  | 'output'
  /** Stop, a reply, an expired link. */
  | 'user'

/** A place in a turn: a frame, or something else that was observed. Times never go back. */
export interface Position {
  /** Counts from 0 in each turn. */
  readonly index: number
  readonly t: number
  /** The agent's frames count from 1; null for everything else. */
  readonly frame: number | null
  /** The frame's type, or a short name such as `heartbeat` or `HTTP 200`. */
  readonly type: string
}

/** What was observed at a position. */
export interface Label extends Pick<Position, 'type'> {
  readonly origin: 'agent' | 'platform' | 'user' | 'model' | 'process'
  readonly kind: PositionKind
  /** What followed `data:`. Without such a frame, the line itself or a sentence. */
  readonly raw: string
}

export interface LabelledPosition extends Position, Label {
  /** The id of the message, call or step. */
  readonly id: string | null
}

/** For a position that is kept for each block: `raw` would keep the frame's whole chunk in memory. */
export function withoutLabel({ index, t, frame, type }: Position): Position {
  return { index, t, frame, type }
}
