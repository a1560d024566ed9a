import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sampleAgent } from '../../scenarios/agents/sample/agent.ts'
import { INVOICE } from '../../scenarios/agents/sample/prompts.ts'
import { callsOf, rulesOf, startHarness } from './harness.ts'

const { serve, chat, attachment } = await startHarness()
const agent = await serve(sampleAgent)
const [, KEN, LINH] = sampleAgent.users.map(({ id }) => ({ userId: id }))
const ENDLESS = ['Write a long report', 'Work for 20 seconds']

async function chatWithOwnFile() {
  const own = await serve(sampleAgent)
  const path = join(own.dataDir, 'organisation.yaml')
  const edit = (from, to) => writeFileSync(path, readFileSync(path, 'utf8').replace(from, to))
  return { ...(await chat(own)), edit }
}

test.concurrent.each(sampleAgent.prompts)(
  '"$text" is understood, with no finding',
  async (prompt) => {
    const { say, reply, thread } = await chat(agent)
    const attachments = prompt.attach ? [await attachment(prompt.attach)] : []
    const stop = ENDLESS.includes(prompt.text) ? { afterMs: 700 } : undefined
    let turn = await say(prompt.text, { attachments, stop })
    const [pause] = turn.pauses
    if (pause?.card === 'approval') turn = await reply({ decision: 'approved' })
    if (pause?.card === 'sign-in') turn = await reply({ decision: 'authorized' })
    for (const { key, suggestions, initial } of pause?.questions ?? []) {
      turn = await reply({ question: key, value: suggestions[0] ?? initial ?? 'Anything' })
    }
    expect(turn.outcome).toBe(stop ? 'stopped' : 'completed')
    expect(turn.answer ?? '').not.toMatch(/no answer for that|undefined/)
    // A file on loopback is a true note: no user of a real platform could fetch it.
    expect(thread.view.turns.flatMap(rulesOf)).toEqual(turn.data.files.map(() => 'file-url'))
  },
)

test('one user is offered the refund tool, and another is told why not', async () => {
  const { say } = await chat(agent)
  expect((await say('Refund order 1042')).pauses[0].tool).toMatchObject({
    name: 'refund_order',
    args: '{"order":"1042","amount":42}',
    application: 'refunds',
    writes: true,
    alwaysAsk: true,
  })
  const refused = await say('Refund order 1042', KEN)
  expect(callsOf(refused)).toEqual([])
  expect(refused.answer).toContain('the application refunds is not visible to Ken')
})

test('a right that is removed during a pause is gone when the approval comes', async () => {
  const { say, reply, edit } = await chatWithOwnFile()
  await say('Refund order 1042')
  edit('[orders, refunds, workspace', '[orders, workspace')
  expect(callsOf(await reply({ decision: 'approved' }))).toEqual(['refund_order not-executed'])
  expect((await say('Can I refund?')).answer).toContain('not visible to Mai')
})

test('a mistake in the file fails the turn cleanly, until it is put right', async () => {
  const { say, edit } = await chatWithOwnFile()
  edit('defaultUser: mai', 'defaultUser: nobody')
  const turn = await say('Hello')
  expect(turn.error.message).toMatch(/^organisation\.yaml:\d+:14: Unknown name `nobody`/)
  expect(rulesOf(turn)).toEqual([])
  edit('nobody', 'ken')
  expect((await say('Hello', { userId: '1' })).answer).toContain('Hello, Ken')
})

test('Always ask also holds for a tool that only reads', async () => {
  const { say, reply, edit } = await chatWithOwnFile()
  edit('lookup_order: {', 'lookup_order: { alwaysAsk: true,')
  const paused = await say('Where is order 1042?')
  expect(callsOf(paused)).toEqual(['lookup_order waiting'])
  expect(paused.pauses[0].tool).toMatchObject({ writes: false, alwaysAsk: true })
  expect(callsOf(await reply({ decision: 'rejected' }))).toEqual(['lookup_order not-executed'])
})

test('Run without asking skips only the confirmation, and not for Always ask', async () => {
  const { say, edit } = await chatWithOwnFile()
  edit('approvalMode: null', 'approvalMode: run-without-asking')
  const noted = await say('Add a note to order 1042: fragile')
  expect(callsOf(noted)).toEqual(['add_note ok'])
  expect(noted.blocks.map(({ name }) => name)).toContain(
    "Approved by the agent's mode (Run without asking)",
  )
  expect((await say('Refund order 1042')).outcome).toBe('interrupted')
  expect(callsOf(await say('Refund order 1042', KEN))).toEqual([])
})

test('a rejected refund is not executed, and an approved one resumed twice is paid once', async () => {
  const { say, reply, act, thread } = await chat(agent)
  await say('Refund order 1042')
  const rejected = await reply({ decision: 'rejected' })
  expect(callsOf(rejected)).toEqual(['refund_order not-executed'])
  expect(rejected.answer).toContain('not refunded')
  await say('Refund order １０４２')
  const { number: of, answer } = await reply({ decision: 'approved' })
  expect((await act({ type: 'resend', of, sameRunId: true })).answer).toBe(answer)
  expect((await act({ type: 'resend', of, sameRunId: false })).answer).toContain('not run again')
  expect((await say('How many refunds were paid for order 1042?')).answer).toContain(
    'has 1 refund,',
  )
  expect(thread.view.turns.flatMap(rulesOf)).toEqual([])
})

test.each([
  ['How much is 17 * 23?', 'That makes 391.'],
  ['（１＋２）×４は？', 'That makes 12.'],
  ['What is 1 / 0?', 'not a finite number'],
  ['search refund', '30 days'],
  ['What did I say?', 'nothing before'],
  ['', 'no answer for that'],
])('"%s" is answered with "%s"', async (text, answer) => {
  expect((await (await chat(agent)).say(text)).answer).toContain(answer)
})

test('a refund without a number takes two pauses in a row', async () => {
  const { say, reply, thread } = await chat(agent)
  await say('Please refund my order')
  const asked = await reply({ question: 'answer', value: '1043' })
  expect(asked.pauses[0].message).toBe('Refund 189 USD for order 1043?')
  expect((await reply({ decision: 'approved' })).answer).toContain('Order 1043 is refunded')
  expect(thread.view.turns.flatMap(rulesOf)).toEqual([])
})

test('a call that the shop refuses is a failed call', async () => {
  const { say, reply } = await chat(agent)
  expect(callsOf(await say('Look up order 9999'))).toEqual(['lookup_order failed'])
  await say('Refund order 1044')
  expect(callsOf(await reply({ decision: 'approved' }))).toEqual(['refund_order failed'])
})

test('authorized proves nothing until the token store has a token', async () => {
  const { say, reply } = await chat(agent)
  await say('What is on my calendar?')
  expect((await reply({ decision: 'authorized' })).answer).toContain('I have no token')
  const [link] = /http:[^)]+/.exec((await say('What is on my calendar?')).answer)
  expect((await fetch(link)).status).toBe(200)
  expect((await reply({ decision: 'authorized' })).answer).toContain('Support stand-up')
  expect((await (await chat(agent)).say('What is on my calendar?')).outcome).toBe('interrupted')
})

test("a search reaches the caller's own bases, and its rows share the model's counter", async () => {
  const { say } = await chat(agent)
  expect((await say('What is the refund policy?')).answer).not.toContain('finance')
  const turn = await say('What is the refund policy?', LINH)
  expect(turn.answer).toContain('finance')
  expect(turn.answer).not.toContain('supplier')
  expect(callsOf(turn)).toEqual([
    'search_knowledge ok',
    'knowledge.search ok',
    'knowledge.search ok',
    'knowledge.search failed',
  ])
  const ids = turn.blocks.filter(({ kind }) => kind === 'tool').map(({ id }) => id)
  expect(ids).toEqual(['call-3', 'call-4', 'call-5', 'call-6'])
})

test('a slash picks a skill that the caller may see, and nothing has to load it', async () => {
  const { say } = await chat(agent)
  expect(callsOf(await say('Write an apology'))).toEqual(['load_skill ok'])
  expect(callsOf(await say('/apology\nWrite an apology'))).toEqual(['skills.pick ok'])
  expect(callsOf(await say('/apology', KEN))).toEqual(['skills.pick failed'])
  expect(callsOf(await say('/winter-sale'))).toEqual(['skills.pick failed'])
})

test('a file is saved by its id, and a link that fails ends the turn cleanly', async () => {
  const { say, thread } = await chat(agent)
  const file = await attachment(INVOICE)
  const send = async (link) =>
    (await say('Summarise this', { attachments: [{ ...file, link }] })).answer
  expect(await send('withheld')).toContain('did not reach me')
  expect(await send('expired')).toContain('has expired')
  expect(await send('valid')).toContain('Invoice 2207')
  expect(await send('expired')).toContain('Invoice 2207')
  expect((await say('Summarise that file again')).answer).toContain('Invoice 2207')
  expect(thread.view.turns.flatMap(rulesOf)).toEqual([])
})

test('a fork knows its history, and nothing that came after', async () => {
  const { say, act } = await chat(agent)
  await say('Remember this word: hoa sữa')
  await say('Remember this word: lantern')
  const { answer } = await act({
    type: 'fork',
    of: 2,
    text: 'What word did I ask you to remember?',
  })
  expect(answer).toBe('You asked me to remember hoa sữa.')
})

test('it keeps todos, reports its timing, and hosts the file that it makes', async () => {
  const { say } = await chat(await serve(sampleAgent, { 'X-Key': 'only-for-the-platform' }))
  const planned = await say('Plan the stocktake')
  expect(planned.data.state.todos.map(({ status }) => status)).toEqual([
    'completed',
    'pending',
    'pending',
  ])
  const exported = await say('Export the orders')
  expect(Object.keys(exported.marks.agentPhases)).toEqual([
    'tools built',
    'model call 1',
    'model call 2',
    'first text',
    'done',
  ])
  const file = await fetch(exported.data.files[0].url)
  expect((await file.json())['1042'].item).toBe('Trail backpack')
})

test('a body that is no request gets a 422 that names the field', async () => {
  const response = await fetch(`${agent.url}/runs`, { method: 'POST', body: '{"runId":1}' })
  expect(response.status).toBe(422)
  expect(await response.text()).toContain('runId')
})
