import type { Json, JsonObject } from '../../../shared/json.ts'
import type { RunRequest } from '../eos/endpoints.ts'
import type { Frames } from '../eos/frames.ts'
import type { Access } from './access.ts'
import type { Message } from './model/model.ts'
import type { Organisation } from './organisation-schema.ts'
import type { Stores } from './store.ts'

/** All that the agent keeps of one `threadId`. A fork has an id of its own, and so its own copy. */
export interface Conversation {
  messages: Message[]
  trace: TraceRow[]
  pauses: Pause[]
  todos: { content: string; status: string }[]
  /** What the demo shop was told. It is kept here so that each new thread starts with a clean shop. */
  ledger: { order: string; kind: 'refund' | 'note'; detail: Json }[]
}

export interface TraceRow {
  /** Made from the row's number: the model's calls and the runtime's share one counter. */
  id: string
  name: string
  args: JsonObject
  /** Who or what approved it. */
  approval?: string
  /** Stored before the tool runs, so that not even a crash can lead to a second run. */
  started: boolean
  result: string | null
}

export type Pause = { id: string; settled: boolean } & (
  | { kind: 'approval' | 'question'; callId: string }
  | { kind: 'sign-in'; application: string }
)

export interface Turn {
  request: RunRequest
  /** The agent's own address, for the links that it hands out. */
  origin: string
  signal: AbortSignal
  frames: Frames
  organisation: Organisation
  access: Access
  conversation: Conversation
  stores: Stores
  /** Notes a phase for the `turn-timing` frame. */
  mark(phase: string): void
}

/** Ends the turn with `RUN_ERROR`. */
export class TurnError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message)
  }
}

export function save({ stores, request, conversation }: Turn): void {
  stores.conversations.write(request.threadId, conversation)
}
