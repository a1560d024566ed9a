import {
  agUiTurn,
  asking,
  chunk,
  custom,
  failed,
  hello,
  run,
  runFinished,
  runStarted,
  span,
  step,
  subagent,
  table,
  toolResult,
} from '../../support/ag-ui.ts'
import { call, sse } from '../../support/turns.ts'

const activity = (type, fields) => ({
  type: `ACTIVITY_${type}`,
  messageId: 'p',
  activityType: 'plan',
  ...fields,
})
const addN = [{ op: 'add', path: '/n', value: 1 }]
const history = (...messages) => ({ request: { body: { messages } } })

// The rules of both profiles, as they read under AG-UI.
export default {
  'frame-field': table(
    {
      'snake_case names': {
        frames: run(hello.map(({ messageId, ...rest }) => ({ ...rest, message_id: messageId }))),
        says: 'by_alias',
      },
      'a null timestamp': {
        frames: run(custom({ timestamp: null, rawEvent: null })),
        says: 'exclude_none',
      },
      'a first chunk without an id': run(chunk({ delta: 'a' }), chunk({ delta: 'b' })),
      'a first call chunk without a name': run({ type: 'TOOL_CALL_CHUNK', toolCallId: 't1' }),
      'no interrupt': { frames: [runStarted, asking()], says: 'at least one' },
      'an interrupt without a reason': {
        frames: [runStarted, asking({ id: 'i1' })],
        says: 'interrupts[].reason',
      },
      'an object as a result': run(call('t1', 'a'), toolResult('t1', { ok: true })),
    },
    { 'a state that is no object': run({ type: 'STATE_SNAPSHOT', snapshot: null }) },
  ),
  'frame-ignored': table(
    { 'a type of its own': run({ type: 'PROGRESS' }) },
    { RAW: run({ type: 'RAW', event: {} }) },
  ),
  'frame-separator': table(
    { 'two frames in one event': { body: sse(run()).replace('\n\n', '\n') } },
    { 'one frame over several lines': { body: sse(run(hello)).replaceAll(',', ',\ndata: ') } },
  ),
  'frame-after-terminal': table(
    {
      'text after the end': [run(), hello],
      'a success after a failure': [runStarted, failed, runFinished()],
    },
    { 'a late failure': [run(hello), failed] },
  ),
  'missing-terminal': table(
    { 'a second run that never ends': [run(), runStarted] },
    { 'a run with no text': run() },
  ),
  'not-open': table(
    {
      'an end for a chunked message': run(chunk({ messageId: 'a1' }), hello[2]),
      'the end of no span': run(span('END')),
    },
    {
      'a chunk after a raw frame': run(
        chunk({ messageId: 'a1' }),
        { type: 'RAW', event: 1 },
        chunk({ delta: 'x' }),
      ),
    },
  ),
  'duplicate-id': table(
    {
      'a step inside itself': run(
        step('STARTED'),
        step('STARTED'),
        step('FINISHED'),
        step('FINISHED'),
      ),
      'a subagent twice': run(subagent('s1'), subagent('s1')),
      'two interrupts': [runStarted, asking({ id: 'i', reason: 'a' }, { id: 'i', reason: 'b' })],
    },
    {
      'one step name under two owners': run(
        step('STARTED'),
        subagent('s1', step('STARTED'), step('FINISHED')),
        step('FINISHED'),
      ),
    },
  ),
  'unclosed-block': table(
    {
      'a span': run(span('START')),
      'a subagent': run(subagent('s1')[0]),
      'a cancelled run': [runStarted, hello[0], runFinished({ type: 'cancelled' })],
    },
    {
      'a failure': [runStarted, hello[0], failed],
      'a chunked message': run(chunk({ messageId: 'a1' })),
    },
  ),
  'tool-result-unknown': table(
    { 'a call of no turn': run(toolResult('t9')) },
    {
      'a call in the history': {
        frames: run(toolResult('t9')),
        ...history({ id: 'm', role: 'assistant', toolCalls: [{ id: 't9' }] }),
      },
    },
  ),
  'state-patch-failed': table(
    {
      'an activity with no snapshot': {
        frames: run(activity('DELTA', { patch: addN })),
        says: 'no snapshot',
      },
    },
    {
      'an activity of an earlier turn': {
        frames: run(activity('DELTA', { patch: addN })),
        earlier: [agUiTurn(run(activity('SNAPSHOT', { content: {} })))],
      },
    },
  ),
}
