import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { withFault } from '../model/support.ts'
import { openPlatform, say, targetAt, until } from '../support/platform.ts'
import { deadUrl } from '../support/raw-agent.ts'

const START = fileURLToPath(new URL('start.mjs', import.meta.url))
const node = process.env.TURNSCOPE_TEST_NODE ?? process.execPath

// What only the model's side shows: whether each hides these two faults, and calls on after Stop.
test.each([
  ['langgraph', { length: true, cut: false, stop: false }],
  ['mastra', { length: true, cut: false, stop: false }],
  ['strands', { length: false, cut: false, stop: false }],
  ['tanstack-one-run', { length: true, cut: false, stop: false }],
  ['copilotkit', { length: true, cut: false, stop: true }],
])('%s, started on the stand-in', async (name, seen) => {
  const platform = await openPlatform()
  const url = await deadUrl()
  const target = targetAt(url, { profile: 'ag-ui' })
  await platform.models.open(target.id, { source: { kind: 'stand-in' } })
  const command = `PORT=${new URL(url).port} "${node}" "${START}" ${name}`
  await platform.processes.start(target.id, { command, url })
  const thread = () => platform.threads.create(target)
  const breaks = (turn, id) => turn.findings.some(({ rule }) => rule === id)

  const used = await say(await thread(), 'call lookup {"order":1}')
  expect(used.model.calls.map(({ reply }) => reply.finish)).toEqual(['tool-calls', 'stop'])
  expect(used.model.output.map(({ text }) => text)).toContain('ran lookup 1')

  const hides = async (fault) =>
    breaks(await say(await thread(), `Hello, ${fault}`, withFault(fault)), 'model-failure-hidden')
  const [length, cut] = [await hides('length'), await hides('cut')]

  const stopping = await thread()
  const turn = await stopping.send({ type: 'send', text: 'Write a long report' })
  await until(stopping, () => turn.answer)
  stopping.stop()
  await until(stopping, () => turn.model.calls[0].close || breaks(turn, 'model-after-stop'))
  expect({ length, cut, stop: breaks(turn, 'model-after-stop') }).toEqual(seen)
})
