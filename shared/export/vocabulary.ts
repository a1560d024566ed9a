/** The fields in which agents stream text: `delta`, and the names that they use by mistake. */
export const DELTA_KEYS = ['delta', 'content', 'text', 'token', 'chunk', 'args', 'arguments']

const PROTOCOL_WORDS = `
  text/event-stream application/json no-cache no-store identity keep-alive https:// true false null
  data event_id run_id runId threadId timestamp type messageId toolCallId toolCallName toolName
  stepId stepName role assistant user system developer delta content snapshot state activity patch
  value outcome success interrupts interruptId kind approval choice input review authorization
  authorizeUrl options args message code todos artifacts files path from replace remove move copy
  test executed error reason reasoning status approved rejected answered authorized
  TEXT_MESSAGE_START TEXT_MESSAGE_CONTENT TEXT_MESSAGE_END TOOL_CALL_START TOOL_CALL_ARGS
  TOOL_CALL_END TOOL_CALL_RESULT RUN_STARTED RUN_FINISHED RUN_ERROR STATE_SNAPSHOT STATE_DELTA CUSTOM
`

const SHORTEST_SECRET = 4

/** A value such as `1` or `text` hides nothing, and masking it would break the frames. */
export function canBeSecret(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !PROTOCOL_WORDS.includes(value)
}
