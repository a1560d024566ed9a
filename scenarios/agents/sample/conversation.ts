import type { Json, JsonObject } from '../../../shared/json.ts'
import type { Message } from './model/model.ts'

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
