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
  /** The agent's frames count from 1; null for all else. */
  readonly frame: number | null
  readonly origin: 'agent' | 'platform' | 'user' | 'model' | 'process'
  readonly kind: PositionKind
  /** The frame's type, or a short label such as `heartbeat` or `HTTP 200`. */
  readonly type: string
  /** The id of the message, call or step. */
  readonly id: string | null
  /** What followed `data:`; the line itself, or a sentence, where there is no such frame. */
  readonly raw: string
}
