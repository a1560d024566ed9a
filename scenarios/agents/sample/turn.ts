import type { RunRequest } from '../eos/endpoints.ts'
import type { Frames } from '../eos/frames.ts'
import type { Access } from './access.ts'
import type { Conversation } from './conversation.ts'
import type { Organisation } from './organisation-schema.ts'
import type { Stores } from './store.ts'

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
  /** Records the time of a phase for the `turn-timing` frame. */
  mark(phase: string): void
}

export function save({ stores, request, conversation }: Turn): void {
  stores.conversations.write(request.threadId, conversation)
}
