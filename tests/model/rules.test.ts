import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { say, until } from '../support/platform.ts'
import { answer } from '../support/raw-agent.ts'
import { faultsOf } from '../support/turns.ts'
import { askChat, begun, plainAgent, talkWithModel, withFault } from './support.ts'

// Real agents on real sockets. The finer cases are in tests/rules/cases/model.ts.

test('model-after-stop: an agent that lets its call run, and one that ends it late', async () => {
  const { platform, target } = await talkWithModel(async (run, env) => {
    run.write(...begun)
    const leave = new AbortController()
    if (run.body.input.includes('late')) run.closed.then(() => sleep(300)).then(() => leave.abort())
    await askChat(env, run.body.input, { signal: leave.signal }).catch(() => {})
  })
  const [careless, late] = await Promise.all(
    ['A long one, and go on', 'A long one, and end it late'].map(async (text) => {
      const conversation = await platform.threads.create(target)
      const turn = await conversation.send({ type: 'send', text }, withFault('slow=1min'))
      await until(conversation, () => turn.model.calls[0])
      conversation.stop()
      await until(conversation, () => turn.model.calls[0].close || faultsOf(turn).length > 0)
      return turn
    }),
  )
  expect(faultsOf(careless)).toEqual(['model-after-stop'])
  expect(faultsOf(late)).toEqual([])
  expect(late.model.calls[0].close.reason).toBe('cancelled')
})

test.each(['cut', 'length'])('model-failure-hidden: after %s', async (fault) => {
  const { say } = await talkWithModel(async (run, env) => {
    run.write(...begun)
    const deltas = []
    await askChat(env, run.body.input, { onText: (delta) => deltas.push(delta) }).catch(() => {})
    return answer(...deltas, ...(run.index === 0 ? [] : [' (The answer is not complete.)']))
  })
  expect(faultsOf(await say('Tell me about cats', withFault(fault)))).toEqual([
    'model-failure-hidden',
  ])
  expect(faultsOf(await say('Tell me about dogs', withFault(fault)))).toEqual([])
})

test('model-history-broken: an agent that drops a result, and one that keeps it', async () => {
  const { say } = await talkWithModel(async (run, env) => {
    run.write(...begun)
    await askChat(env, 'Hello', { result: run.index === 0 ? null : 'Rejected' }).catch(() => {})
    return answer('Hello')
  })
  expect(faultsOf(await say())).toEqual(['model-history-broken'])
  expect(faultsOf(await say())).toEqual([])
})

test('first-frame-waits-for-model: a heartbeat is not enough, and a step is', async () => {
  const { say } = await talkWithModel(async (run, env) => {
    if (run.index > 0) return plainAgent(run, env)
    run.write(': ping\n\n')
    return answer((await askChat(env, 'Hello')).text)
  })
  expect(faultsOf(await say())).toEqual(['first-frame-waits-for-model'])
  expect(faultsOf(await say())).toEqual([])
})

test("the stand-in's own words get the agent no finding", async () => {
  const result = `[{'text': 'Sunny'}]\nTraceback (most recent call last):\n  File "a.py", line 1, in f`
  const { say } = await talkWithModel(async (run, env) => {
    run.write(...begun)
    return answer((await askChat(env, 'Hello', { result })).text)
  })
  const turn = await say()
  expect(turn.answer).toContain('Traceback')
  expect(faultsOf(turn)).toEqual([])
})

test("attachment-url-leaked: the model gets a file's link, or only its name", async () => {
  const { platform, conversation } = await talkWithModel(async (run, env) => {
    run.write(...begun)
    await askChat(env, `Read ${run.body.attachments[0][run.body.input]}`)
    return answer('Done')
  })
  const file = await platform.files.add({
    name: 'a.txt',
    mime: 'text/plain',
    bytes: Buffer.from('a'),
  })
  const send = (text) =>
    say(conversation, { type: 'send', text, attachments: [{ ...file, link: 'valid' }] })
  expect((await send('url')).findings).toContainEqual(
    expect.objectContaining({ rule: 'attachment-url-leaked', cause: 'sent-to-model' }),
  )
  expect(faultsOf(await send('name'))).toEqual([])
})
