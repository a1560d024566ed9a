import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { makeTempDir, removeDir } from '../../../tests/support/cli.ts'
import { faultsOf, judge } from '../../../tests/support/turns.ts'
import { createRuntime } from './runtime.ts'
import { TTL_MS } from './store.ts'

// Tests the runtime with models that misbehave, which the scripted model never does.

const root = makeTempDir()
afterAll(() => removeDir(root))
let count = 0

/** `reply(prompt)` gives the model's events. */
function runtimeWith(reply, dataDir = join(root, `${++count}`)) {
  const prompts = []
  const { run, stores } = createRuntime(dataDir, {
    async *generate(prompt) {
      prompts.push(structuredClone(prompt))
      yield* reply(prompt)
    },
  })
  /** With `stopAt`, the client leaves once that many frames have come. */
  async function send(request, stopAt = Number.POSITIVE_INFINITY) {
    const stop = new AbortController()
    const chunks = []
    const write = (chunk) => chunks.length < stopAt && chunks.push(chunk) === stopAt && stop.abort()
    const whole = { runId: `${++count}`, threadId: 't', input: '', history: [], attachments: [] }
    await run({ ...whole, ...request }, { signal: stop.signal, write }, 'http://agent.example')
    return judge(chunks.join(''))
  }
  return { send, stores, prompts, dataDir }
}

const text = (delta) => ({ type: 'text', delta })

/** Makes the call given as JSON in the user's message, and then replies with the result. */
function obey({ messages }) {
  const last = messages.at(-1)
  return last.role === 'user'
    ? [{ type: 'call', ...JSON.parse(last.content) }]
    : [text(last.content)]
}
const calling = (name, args = {}) => ({ input: JSON.stringify({ name, args }) })

test('no order of pauses and resumes runs a tool twice', async () => {
  const stopAt = fc.option(fc.integer({ min: 1, max: 6 }), { nil: undefined, freq: 2 })
  const resume = fc.record({
    back: fc.constantFrom(0, 0, 0, 1, 2),
    decision: fc.constantFrom('approved', 'approved', 'rejected', 'answered'),
    runId: fc.nat(9),
    stopAt,
  })
  const step = fc.oneof(
    fc.constantFrom('ask', 'ask', 'restart'),
    fc.array(resume, { minLength: 1, maxLength: 3 }),
  )
  let paidInAll = 0
  const steps = fc.array(step, { minLength: 2, maxLength: 10 })
  const property = fc.asyncProperty(steps, async (steps) => {
    let agent = runtimeWith(obey)
    // Each pause uses its own number as the amount.
    const pauses = []
    const approved = new Set()
    for (const step of ['ask', ...steps]) {
      if (step === 'restart') agent = runtimeWith(obey, agent.dataDir)
      else if (step === 'ask') {
        const args = { order: '1042', amount: pauses.length + 1 }
        pauses.push((await agent.send(calling('refund_order', args))).pauses[0].interruptId)
      } else {
        const atOnce = step.map(({ back, decision, runId, stopAt }) => {
          const number = Math.max(1, pauses.length - back)
          if (decision === 'approved') approved.add(number)
          const resume = { interruptId: pauses[number - 1], decision }
          return agent.send({ runId: `resume-${runId}`, resume }, stopAt)
        })
        await Promise.all(atOnce)
      }
    }
    const paid = agent.stores.conversations.read('t').ledger.map(({ detail }) => detail)
    expect(paid).toEqual([...new Set(paid)].filter((number) => approved.has(number)))
    paidInAll += paid.length
  })
  await fc.assert(property, { seed: 6, numRuns: 20 })
  expect(paidInAll).toBeGreaterThan(5)
})

test('a tool that was not offered does not run, and the model is told', async () => {
  const { send, prompts, stores } = runtimeWith(obey)
  const refund = calling('refund_order', { order: '1042', amount: 1 })
  const turn = await send({ ...refund, userId: '918273645500000043' })
  expect(turn.answer).toBe('{"error":"There is no such tool."}')
  expect(stores.conversations.read('t').ledger).toEqual([])
  expect(prompts[0].tools.map(({ name }) => name).join()).not.toMatch(/refund|approv/)
})

test('the loader accepts exactly the skills that the model was told', async () => {
  const { send, prompts } = runtimeWith(obey)
  const { input } = calling('load_skill', { name: 'apology' })
  const loader = () => prompts.at(-1).tools.find(({ name }) => name === 'load_skill')
  expect((await send({ input })).answer).toContain('Say sorry once')
  expect(prompts.at(-1).loadableSkills).toEqual(['apology', 'handover'])
  expect(loader().parameters.properties.name.enum).toEqual(['apology', 'handover'])

  expect((await send({ input: `/apology\r\n${input}` })).answer).toContain('"error"')
  expect(prompts.at(-1).skills.map(({ name }) => name)).toEqual(['brand-voice', 'apology'])
  expect(loader().parameters.properties.name.enum).toEqual(['handover'])

  await send({ input: `/handover\n${input}`, userId: '918273645500000043' })
  expect(loader()).toBeUndefined()
})

test('a result is read back exactly, and only in its own conversation', async () => {
  const { send } = runtimeWith(obey)
  const first = await send(calling('lookup_order', { order: '1043' }))
  const readBack = calling('read_result', { callId: 'call-1' })
  expect((await send(readBack)).answer).toBe(first.answer)
  expect((await send({ ...readBack, threadId: 'other' })).answer).toContain('no result')
})

test.each([
  ['says nothing', () => [], 'no_answer'],
  ['never stops calling', () => [{ type: 'call', name: 'calculate', args: {} }], 'loop_limit'],
  [
    'breaks in mid-sentence',
    function* () {
      yield text('Half')
      throw new Error('overloaded')
    },
    'internal',
  ],
])('a model that %s gives a clean RUN_ERROR', async (_, reply, code) => {
  const turn = await runtimeWith(reply).send({ input: 'Hello' })
  expect(turn.error.code).toBe(code)
  expect(faultsOf(turn)).toEqual([])
})

test('the model is not called again once the client has left', async () => {
  const { send, prompts, stores } = runtimeWith(obey)
  await send(calling('export_orders'), 3)
  expect(prompts).toHaveLength(1)
  expect(stores.conversations.read('t').trace).toMatchObject([{ started: false }])
})

test('context outlives a restart, but not its TTL or a newer format', async () => {
  const countMessages = ({ messages }) => [text(`${messages.length}`)]
  const { send, dataDir } = runtimeWith(countMessages)
  await send({ input: 'One' })
  expect((await runtimeWith(countMessages, dataDir).send({ input: 'Two' })).answer).toBe('3')

  const folder = join(dataDir, 'conversations')
  const file = join(folder, readdirSync(folder)[0])
  const past = new Date(Date.now() - TTL_MS - 1000)
  utimesSync(file, past, past)
  expect((await send({ input: 'Three' })).answer).toBe('1')

  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":1', '"version":2'))
  expect((await send({ input: 'Four' })).error.message).toContain('has version 2')
})
