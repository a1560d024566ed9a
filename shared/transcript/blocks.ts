import type { BlockKind } from '../events/events.ts'
import type { Position } from '../events/position.ts'

export const LONG_TEXT = 1024 * 1024

export interface Block {
  kind: BlockKind
  id: string
  /**
   * The name of the tool, step or subagent, or the role of a message that is not the assistant's.
   */
  name: string
  /** The message, the reasoning or the joined arguments. Read it sparingly: a read flattens it. */
  text: string
  /**
   * `text` as it was when it grew past `LONG_TEXT`. Reading this avoids flattening a very long
   * string.
   */
  opening?: string
  start: Position
  end: Position | null
  /** The agent left it open; `end` is then where the turn ended. */
  leftOpen: boolean
  result: ToolResult | null
  /** The id of the subagent that made it. */
  subagent: string | null
  /** Set where the block restates a call of the turn that this one resumes, to hold its result. */
  resumes: Block | null
  /** The messages snapshot that removed this block, or replaced its text with a new block. */
  withdrawn?: Position
}

export interface ToolResult {
  at: Position
  content: string
  status: 'ok' | 'failed' | 'not-executed'
}
