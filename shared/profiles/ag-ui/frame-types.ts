import type { Event } from '@ag-ui/core'
import type { PositionKind } from '../../events/position.ts'

/** With `type` as a plain string, in place of the SDK's enum. */
type Plain<Each> = Each extends { type: infer Type extends string }
  ? Omit<Each, 'type'> & { type: `${Type}` }
  : never

/** A frame that fits its schema. `implied` marks an end that the chunked form omits. */
export type Frame = Plain<Event> & { implied?: boolean }
export type FrameType = Frame['type']
export type FrameOf<Type extends FrameType> = Extract<Frame, { type: Type }>

export const FRAME_KINDS: Record<FrameType, PositionKind> = {
  RUN_STARTED: 'run',
  RUN_FINISHED: 'run',
  RUN_ERROR: 'run',
  STEP_STARTED: 'step',
  STEP_FINISHED: 'step',
  TEXT_MESSAGE_START: 'text',
  TEXT_MESSAGE_CONTENT: 'text',
  TEXT_MESSAGE_END: 'text',
  TEXT_MESSAGE_CHUNK: 'text',
  MESSAGES_SNAPSHOT: 'text',
  TOOL_CALL_START: 'tool',
  TOOL_CALL_ARGS: 'tool',
  TOOL_CALL_END: 'tool',
  TOOL_CALL_CHUNK: 'tool',
  TOOL_CALL_RESULT: 'tool',
  REASONING_START: 'reasoning',
  REASONING_END: 'reasoning',
  REASONING_MESSAGE_START: 'reasoning',
  REASONING_MESSAGE_CONTENT: 'reasoning',
  REASONING_MESSAGE_END: 'reasoning',
  REASONING_MESSAGE_CHUNK: 'reasoning',
  REASONING_ENCRYPTED_VALUE: 'reasoning',
  STATE_SNAPSHOT: 'state',
  STATE_DELTA: 'state',
  ACTIVITY_SNAPSHOT: 'state',
  ACTIVITY_DELTA: 'state',
  SUBAGENT_STARTED: 'subagent',
  SUBAGENT_FINISHED: 'subagent',
  SUBAGENT_ERROR: 'subagent',
  RAW: 'custom',
  CUSTOM: 'custom',
}

/** The id of the subagent that sent the frame. Undefined for the agent itself. */
export function subagentOf(frame: Frame): string | undefined {
  return (frame as { subagentRunId?: string }).subagentRunId
}
