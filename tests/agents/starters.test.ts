import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { callsOf, rulesOf, startHarness } from './harness.ts'
import { STARTERS, startStarter } from './starters.ts'

const { chat, attachment } = await startHarness()
const FILE = { name: 'メモ.txt', mime: 'text/plain', content: 'Cuộc họp vào thứ Hai' }

describe.each(STARTERS)('the $name starter', (starter) => {
  const agent = { headers: { Authorization: 'Bearer sesame' } }
  beforeAll(async () => {
    const started = await startStarter(starter, {
      AGENT_TOKEN: 'sesame',
      HEARTBEAT_SECONDS: '0.05',
    })
    Object.assign(agent, started)
  })
  afterAll(() => agent.close())
  const logged = (text) =>
    expect.poll(() => agent.log.join('\n'), { timeout: 30_000 }).toContain(text)

  test('answers, calls a tool and pays an approved refund once', async () => {
    const { say, reply, act, thread } = await chat(agent)
    expect((await say('Hello')).outcome).toBe('completed')
    expect(callsOf(await say('Look up order 1042'))).toEqual(['lookup_order ok'])
    await say('Refund order 1042')
    const rejected = await reply({ decision: 'rejected' })
    expect(callsOf(rejected)).toEqual(['refund_order not-executed'])
    expect(rejected.answer).toContain('not refunded')
    await say('Refund order 1042')
    const approved = await reply({ decision: 'approved' })
    expect(callsOf(approved)).toEqual(['refund_order ok'])
    expect(callsOf(await act({ type: 'resend', of: approved.number, sameRunId: false }))).toEqual(
      [],
    )
    expect(thread.view.turns.flatMap(rulesOf)).toEqual([])
    await logged('resume: approved')
  })

  test('reads a file once, and copes with an expired link and a withheld file', async () => {
    const { say, thread } = await chat(agent)
    const file = await attachment(FILE)
    const send = async (link) =>
      (await say('Summarise this', { attachments: [{ ...file, link }] })).answer
    expect(await send('withheld')).toContain('did not reach me')
    expect(await send('expired')).toContain('has expired')
    expect(await send('valid')).toContain(FILE.content)
    expect(await send('expired')).toContain(FILE.content)
    expect(thread.view.turns.flatMap(rulesOf)).toEqual([])
    await logged('download: 403')
  })

  test('sends heartbeats during slow work, and sees the disconnect', async () => {
    const { thread } = await chat(agent)
    const turn = await thread.send({ type: 'send', text: 'Work for 600 seconds' })
    const kinds = () => turn.rows.map(({ kind }) => kind)
    await expect.poll(kinds, { timeout: 30_000 }).toContain('heartbeat')
    thread.stop()
    await logged(`disconnect: run ${turn.request.runId}`)
  })

  test('gives a fork what was said before the edit, and nothing after', async () => {
    const { say, act } = await chat(agent)
    await say('Remember this word: 山茶花')
    await say('Remember this word: lantern')
    const { answer } = await act({
      type: 'fork',
      of: 2,
      text: 'What word did I ask you to remember?',
    })
    expect(answer).toBe('You told me: 山茶花')
  })
})
