import { HEADER, judge, message, sse } from './turns.ts'

// Frames and turns of the ag-ui profile, beside those in turns.ts.

const RUN = { threadId: HEADER.threadId, runId: '918273645500771201' }

export const runStarted = { type: 'RUN_STARTED', ...RUN }
export const runFinished = (outcome?) => ({
  type: 'RUN_FINISHED',
  ...RUN,
  ...(outcome && { outcome }),
})
export const asking = (...interrupts) => runFinished({ type: 'interrupt', interrupts })
export const run = (...frames) => [runStarted, ...frames.flat(), runFinished()]

export const hello = message('a1', 'Hello')
export const failed = { type: 'RUN_ERROR', message: 'No model.' }
export const custom = (fields) => ({ type: 'CUSTOM', name: 'n', value: 1, ...fields })
export const step = (type, fields) => ({ type: `STEP_${type}`, stepName: 'plan', ...fields })
export const span = (type) => ({ type: `REASONING_${type}`, messageId: 's1' })
export const chunk = (fields) => ({ type: 'TEXT_MESSAGE_CHUNK', ...fields })
export const toolResult = (toolCallId, content = '{}') => ({
  type: 'TOOL_CALL_RESULT',
  messageId: `${toolCallId}-result`,
  toolCallId,
  content,
})
export const subagent = (subagentRunId, ...frames) => [
  { type: 'SUBAGENT_STARTED', subagentRunId, name: 'research' },
  ...frames.flat().map((frame) => ({ subagentRunId, ...frame })),
  { type: 'SUBAGENT_FINISHED', subagentRunId },
]

/** A spec for `turnEntries` under the profile. */
export const agUiTurn = (frames, spec = {}) => ({
  body: sse(frames),
  ...spec,
  settings: { profile: 'ag-ui', ...spec.settings },
})

export const judgeAgUi = (frames, spec = {}) => judge(agUiTurn(frames, spec))

/** Each case is a list of frames, or frames and the rest of a spec. */
const underProfile = (cases) =>
  Object.fromEntries(
    Object.entries(cases).map(([name, given]) => [
      `AG-UI: ${name}`,
      Array.isArray(given) ? agUiTurn(given) : agUiTurn(given.frames ?? [], given),
    ]),
  )
/** A rule's cases under the profile. */
export const table = (triggers, nearMisses) => ({
  triggers: underProfile(triggers),
  nearMisses: underProfile(nearMisses),
})
