import { expect, test } from 'vitest'
import { scenarioFromThread } from '../shared/scenario/from-thread.ts'
import { savedSteps } from '../shared/scenario/saved-steps.ts'
import { say, talkTo } from './support/platform.ts'
import { faultsOf, sse } from './support/turns.ts'

const AG_UI = { profile: 'ag-ui' }

/** An AG-UI run around these frames. */
const run = ({ threadId, runId }, frames = [], outcome) =>
  sse({ type: 'RUN_STARTED', threadId, runId }, ...frames, {
    type: 'RUN_FINISHED',
    threadId,
    runId,
    outcome,
  })

const pausing = (interrupt) => (call) =>
  run(call.body, [], call.index === 0 ? { type: 'interrupt', interrupts: [interrupt] } : undefined)

test("a body patch goes into every request, and its state gives way to the agent's", async () => {
  const body = {
    forwardedProps: { plan: 'pro' },
    context: [{ description: 'Page', value: '注文' }],
    state: { cart: [], coupon: null },
    protocolVersion: null,
  }
  const add = { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/cart/-', value: 'tea' }] }
  const { agent, say } = await talkTo((call) => run(call.body, [add]), { ...AG_UI, body })
  expect(faultsOf(await say())).toEqual([])
  await say('again')
  await say({ type: 'fork', of: 1, text: 'anew' })
  const sent = agent.runs.map((call) => call.body)
  expect(sent.map(({ state }) => state)).toEqual([
    body.state,
    { cart: ['tea'], coupon: null },
    body.state,
  ])
  for (const each of sent) {
    expect(each).toMatchObject({
      forwardedProps: { plan: 'pro', userId: '918273645500000042' },
      context: body.context,
    })
    expect(each).not.toHaveProperty('protocolVersion')
  }
})

test('an edited body goes out as written, is judged by its own ids, and is continued', async () => {
  const { agent, conversation } = await talkTo((call) => run(call.body), {
    ...AG_UI,
    body: { context: [{ description: 'a', value: 'b' }] },
  })
  const { request } = await say(conversation)
  const messages = [{ id: 'm', role: 'user', content: 'Edited' }]
  const body = { ...request.body, messages, context: [], extra: null }
  const resend = (body) => say(conversation, { type: 'resend', of: 1, sameRunId: false, body })

  const renewed = await resend(body)
  expect(renewed.request).toMatchObject({ text: 'Edited', runId: agent.runs[1].body.runId })
  expect(renewed.request.runId).not.toBe(request.runId)
  expect(agent.runs[1].body).toEqual({ ...body, runId: renewed.request.runId })

  expect(scenarioFromThread(conversation.view)).toMatch(
    /^# Turn 2 was sent with edits to `messages`, `context` and `extra`\. Its step does not/,
  )

  const typed = await resend({ ...body, runId: 'mine', threadId: 'other' })
  expect(agent.runs[2].body).toEqual({ ...body, runId: 'mine', threadId: 'other' })
  expect([typed.outcome, faultsOf(typed)]).toEqual(['completed', []])

  await say(conversation, 'next')
  expect(agent.runs[3].body.messages.map(({ content }) => content)).toEqual(['Edited', 'next'])
  await resend({ messages: 5 })
  expect(agent.runs[4].body).toEqual({ messages: 5 })
})

test.each([{ decisions: [{ type: 'edit' }] }, null, false])(
  'an approval takes the raw answer %j',
  async (value) => {
    const { agent, conversation } = await talkTo(pausing({ id: 'i', reason: 'approval' }), AG_UI)
    await say(conversation)
    await conversation.reply({ turn: 1, interruptId: 'i', raw: true, value })
    await conversation.settled()
    expect(agent.runs[1].body.resume).toEqual([
      { interruptId: 'i', status: 'resolved', payload: value },
    ])
    expect(savedSteps(conversation.view, new Map(), {})[1].raw).toBe(JSON.stringify(value))
  },
)

test('one raw answer settles every card of its interrupt', async () => {
  const value = {
    action_requests: [
      { name: 'refund', args: { order: 1 } },
      { name: 'refund', args: { order: 2 } },
    ],
    review_configs: [{ action_name: 'refund', allowed_decisions: ['approve', 'reject'] }],
  }
  const pause = { type: 'CUSTOM', name: 'on_interrupt', value: JSON.stringify(value) }
  const { agent, conversation } = await talkTo(
    (call) => run(call.body, call.index === 0 ? [pause] : []),
    AG_UI,
  )
  const { pauses } = await say(conversation)
  expect(pauses).toHaveLength(2)
  const raw = { decisions: [{ type: 'approve' }, { type: 'reject', message: 'No' }] }
  await conversation.reply({ turn: 1, interruptId: pauses[1].interruptId, raw: true, value: raw })
  await conversation.settled()
  expect(agent.runs[1].body.forwardedProps.command.resume).toEqual(raw)
})

test('an answer that breaks the schema is refused, and the pause waits on', async () => {
  const responseSchema = { properties: { count: { type: 'integer' } }, required: ['count'] }
  const { agent, conversation } = await talkTo(
    pausing({ id: 'i', reason: 'input', responseSchema }),
    AG_UI,
  )
  await say(conversation)
  const answer = (value) =>
    conversation.reply({ turn: 1, interruptId: 'i', question: 'count', value })
  await expect(answer(2.5)).rejects.toThrow('`count` takes a whole number, not `2.5`')
  // As a suggestion of the agent's, it has lost its last digits before anyone chose it.
  await expect(answer(JSON.parse('918273645500000042'))).rejects.toThrow(/cannot be sent exactly/)
  await answer(2)
  await conversation.settled()
  expect(agent.runs.map(({ body }) => body.resume?.[0].payload)).toEqual([undefined, { count: 2 }])
})
