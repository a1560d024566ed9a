import { afterAll, expect, test } from 'vitest'
import { until } from '../support/platform.ts'
import { startRawAgent } from '../support/raw-agent.ts'
import { sse } from '../support/turns.ts'
import { callsOf, rulesOf, startHarness } from './harness.ts'
import { bridgeTo, startStarter } from './starters.ts'

// tests/frameworks/bridge.test.ts puts the bridge in front of real frameworks.

const { chat, attachment } = await startHarness()
const scripts = []
const agent = await startRawAgent((run) => scripts.shift()(run))
const bridge = await startStarter(bridgeTo(agent.url), {
  AG_UI_HEADERS: '{"X-Key":"inner"}',
  HEARTBEAT_SECONDS: '0.05',
})
afterAll(() => Promise.all([bridge.close(), agent.close()]))

const started = ({ threadId, runId }) => ({ type: 'RUN_STARTED', threadId, runId })
const text = (delta, messageId = crypto.randomUUID()) => ({
  type: 'TEXT_MESSAGE_CHUNK',
  messageId,
  delta,
})
const call = (toolCallId) => ({
  type: 'TOOL_CALL_CHUNK',
  toolCallId,
  toolCallName: 'refund',
  delta: '{"order":1}',
})
const result = (toolCallId, content) => ({
  type: 'TOOL_CALL_RESULT',
  messageId: `result-${toolCallId}`,
  toolCallId,
  content,
})
const lastRequest = () => agent.runs.at(-1).body

function willSend(frames, interrupts) {
  const outcome = interrupts && { type: 'interrupt', interrupts }
  scripts.push(({ body }) =>
    sse(started(body), frames, { ...started(body), type: 'RUN_FINISHED', outcome }),
  )
}

test('asks one interrupt in each turn, and resumes the agent once with every answer', async () => {
  const { say, reply, act, thread } = await chat(bridge)
  const form = { type: 'object', properties: { count: { type: 'integer' } } }
  willSend(
    [text('One moment.'), call('c1'), call('c2')],
    [
      { id: 'yes', reason: 'tool_call', toolCallId: 'c1' },
      { id: 'no', reason: 'tool_call', toolCallId: 'c2' },
      { id: 'size', reason: 'input_required', responseSchema: { enum: ['S', 'L'] } },
      { id: 'form', reason: 'input_required', responseSchema: form },
    ],
  )
  willSend([result('c1', 'Paid'), result('c2', 'Declined'), text('Done.')])
  expect((await say('Refund both')).pauses).toMatchObject([{ tool: { callId: 'c1' } }])
  const second = await reply({ decision: 'approved' })
  expect(second.pauses).toMatchObject([{ tool: { callId: 'c2', args: '{"order":1}' } }])
  await bridge.restart()
  expect((await reply({ decision: 'rejected' })).pauses).toMatchObject([{ kind: 'choice' }])
  await reply({ question: 'answer', value: 'L' })
  const last = await reply({ question: 'count', value: 3 })
  expect(last.answer).toBe('Done.')
  expect(callsOf(last)).toContain('refund ok')
  expect(lastRequest().threadId).toBe(agent.runs.at(-2).body.threadId)
  expect(lastRequest().resume.map(({ interruptId, payload }) => [interruptId, payload])).toEqual([
    ['yes', { approved: true }],
    ['no', { approved: false }],
    ['size', 'L'],
    ['form', { count: 3 }],
  ])

  const count = agent.runs.length
  await act({ type: 'resend', of: last.number, sameRunId: false })
  expect(agent.runs).toHaveLength(count)
  expect(thread.view.turns.flatMap(rulesOf)).toEqual([])
})

test('sends a frame and heartbeats while the agent is silent', async () => {
  const arrived = new Promise((resolve) => scripts.push(resolve))
  const body = JSON.stringify({ runId: '1', threadId: '1', input: 'Hello' })
  const response = await fetch(`${bridge.url}/runs`, { method: 'POST', body })
  await arrived
  let received = ''
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    received += piece
    if (received.includes(': ping')) break
  }
  expect(received).toMatch(/^data: \{"type":"STEP_STARTED".*\n\n: ping/)
})

test('passes Stop on, and gives the cut call a result', async () => {
  const { say, thread } = await chat(bridge)
  const arrived = new Promise((resolve) => scripts.push(resolve))
  const turn = await thread.send({ type: 'send', text: 'Look it up' })
  const run = await arrived
  run.write(started(run.body), call('c1'), { type: 'STEP_STARTED', stepName: 'tool' })
  await until(thread, () => callsOf(turn).length > 0)
  thread.stop()
  await Promise.all([run.closed, thread.settled()])

  willSend([text('Hello again.')])
  expect((await say('Go on')).answer).toBe('Hello again.')
  expect(lastRequest().messages.map(({ role }) => role)).toEqual([
    'user',
    'assistant',
    'tool',
    'user',
  ])
})

test('passes on files as data, the state that EOS keeps, and an answer in a snapshot', async () => {
  const { say } = await chat(bridge)
  const picture = Buffer.from([0x89, 0x50, 0x4e, 0x47])
  const attachments = [
    await attachment({ name: 'a.png', mime: 'image/png', content: picture }),
    await attachment({ name: 'b.txt', mime: 'text/plain', content: 'Cuộc họp' }),
  ]
  willSend([
    { type: 'STATE_SNAPSHOT', snapshot: { todos: ['read'], secret: 1 } },
    { type: 'MESSAGES_SNAPSHOT', messages: [{ id: 'a', role: 'assistant', content: '見ました' }] },
  ])
  const turn = await say('See', { attachments })
  expect(turn).toMatchObject({ answer: '見ました', findings: [] })
  expect(turn.data.state).toEqual({ todos: ['read'] })
  expect(agent.runs.at(-1).headers['x-key']).toBe('inner')
  expect(lastRequest().messages[0].content).toMatchObject([
    { type: 'text', text: expect.stringContaining('Cuộc họp') },
    { type: 'image', source: { type: 'data', value: picture.toString('base64') } },
  ])
})

test.each([
  ['an error', ({ body }) => sse(started(body), { type: 'RUN_ERROR', message: 'at /srv/a.js:1' })],
  ['a stream that ends early', ({ body }) => sse(started(body), text('Half'))],
  ['a status of 500', ({ response }) => void response.writeHead(500).end('/srv')],
  ['no answer', ({ body }) => sse(started(body), { ...started(body), type: 'RUN_FINISHED' })],
])('ends in a clean RUN_ERROR after %s', async (_name, script) => {
  scripts.push(script)
  const turn = await (await chat(bridge)).say('Hello')
  expect(turn).toMatchObject({ outcome: 'failed', findings: [] })
  expect(turn.error.message).not.toContain('/srv')
})
