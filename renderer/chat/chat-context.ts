import { createContext } from 'react'
import type { SentAttachment } from '../../shared/formats/entries.ts'
import type { App } from '../app/context.ts'

export interface ChatControls {
  app: App
  /** A thread runs one turn at a time. */
  running: boolean
  /** Puts a file that was sent before into the composer, under the same id. */
  attachAgain(attachment: SentAttachment): void
}

/** Null if the chat is read-only: in a report, or when the thread's agent is unknown. */
export const ChatControlsContext = createContext<ChatControls | null>(null)
