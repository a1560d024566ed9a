import { spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { createPlatform } from '../../electron/platform/platform.ts'
import { agentSettingsSchema } from '../../shared/formats/settings.ts'
import { makeTempDir, removeDir } from '../support/cli.ts'

const home = makeTempDir()
let agent = null
let printed = ''
let platform = null
let target = null

const prints = (pattern) =>
  vi.waitFor(
    () => printed.match(pattern)?.[0] ?? expect.unreachable(`It printed: ${printed}`),
    60_000,
  )

beforeAll(async () => {
  agent = spawn(process.execPath, [fileURLToPath(new URL('copilotkit/agent.mjs', import.meta.url))])
  for (const stream of [agent.stdout, agent.stderr]) {
    stream.on('data', (text) => {
      printed += text
    })
  }
  platform = await createPlatform({ home })
  const url = await prints(/http:\/\/127\.0\.0\.1\S+\/run\b/)
  target = {
    id: 'shop',
    settings: agentSettingsSchema.parse({ name: 'Shop', url, profile: 'ag-ui' }),
    headers: [],
  }
}, 90_000)

afterAll(async () => {
  agent.kill()
  await platform.close()
  removeDir(home)
})

async function send(thread, text, options?) {
  await thread.send({ type: 'send', text }, options)
  return thread.settled()
}

test.each([
  ['approved', 'Refunded.'],
  ['rejected', 'Not refunded.'],
])("an approval that is %s resumes CopilotKit's runtime", async (decision, answer) => {
  const thread = await platform.threads.create(target)
  await send(thread, 'Hello')
  const paused = await send(thread, 'Refund order 1042')
  expect(paused).toMatchObject({ outcome: 'interrupted', findings: [] })
  expect(paused.pauses).toMatchObject([
    { card: 'approval', tool: { name: 'refund', args: '{"order":1042}' } },
  ])

  await thread.reply({ turn: 2, interruptId: paused.pauses[0].interruptId, decision })
  expect(await thread.settled()).toMatchObject({
    number: 3,
    outcome: 'completed',
    answer,
    // The runtime hands the decision to the model, but sends no result for the call.
    findings: [{ rule: 'resumed-call-dangling', severity: 'note' }],
  })
  await prints(/model got user assistant user assistant tool\n/)
})

test("Stop closes the connection to CopilotKit's runtime", async () => {
  const thread = await platform.threads.create(target)
  const turn = await send(thread, 'Write a long report', { stop: { afterFrames: 5 } })
  expect(turn).toMatchObject({
    outcome: 'stopped',
    findings: [],
    answer: expect.stringContaining('More.'),
  })
  await prints(/client disconnected/)
})
