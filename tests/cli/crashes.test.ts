import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { parseRecording } from '../../shared/formats/recording.ts'
import { CLI, runCli, spawnCli } from '../support/cli.ts'
import { openPlatform, rawAgent, tempDir } from '../support/platform.ts'
import { answer } from '../support/raw-agent.ts'
import { faultsOf, interrupted, message, sse } from '../support/turns.ts'

async function onlyThread(home) {
  const { threads } = await openPlatform({ home })
  const [{ id }] = await threads.list()
  const { notices } = parseRecording(await threads.read(id))
  return { turns: (await threads.open(id)).view.turns, notices }
}

test('kill -9 loses nothing that was shown, and the thread goes on', async () => {
  const agent = await rawAgent(({ write, index }) =>
    index === 0 ? void write(message('a1', 'Once upon').slice(0, 2)) : answer('Back'),
  )
  const env = { TURNSCOPE_HOME: tempDir() }
  const record = join(tempDir(), 'turn.jsonl')
  const send = ['send', agent.url, 'Go', '--thread', '5']
  const running = spawnCli([...send, '--record', record], { env })
  await running.printed(/Once upon/)
  await running.stop('SIGKILL')

  expect(await runCli(['lint', record, '--json'])).toMatchObject({
    code: 0,
    json: { turns: [{ answer: 'Once upon' }] },
  })
  expect((await runCli(send, { env })).code).toBe(0)
  const { turns } = await onlyThread(env.TURNSCOPE_HOME)
  expect(turns.map((turn) => [turn.close.reason, turn.answer, faultsOf(turn)])).toEqual([
    ['abandoned', 'Once upon', []],
    ['ended', 'Back', []],
  ])
})

test.skipIf(process.platform === 'win32')(
  'a disk that fills up mid-turn is a clear error',
  async () => {
    const agent = await rawAgent(() => answer('x'.repeat(500_000)))
    const home = tempDir()
    const limited = [
      '-c',
      'ulimit -f 64 && exec "$@"',
      'sh',
      process.execPath,
      CLI,
      'send',
      agent.url,
      'Go',
    ]
    const failure = await promisify(execFile)('sh', limited, {
      env: { ...process.env, TURNSCOPE_HOME: home },
    }).catch((error) => error)
    expect(failure).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^error: Cannot write .*largest size.*\n$/),
    })
    expect(await onlyThread(home)).toMatchObject({
      turns: [{ close: { reason: 'abandoned' } }],
      notices: [],
    })
  },
)

test('of three processes that answer one pause, one resumes', async () => {
  const pause = sse(interrupted({ id: 'i1', type: 'approval', message: 'OK?' }))
  const agent = await rawAgent(({ body }) => (body.resume ? answer('Done') : pause))
  const env = { TURNSCOPE_HOME: tempDir() }
  const send = (...args) => runCli(['send', agent.url, '--thread', '5', ...args], { env })
  await send('Go')
  const results = await Promise.all([1, 2, 3].map(() => send('--decide', 'approve')))
  expect(results.map(({ code }) => code).sort()).toEqual([0, 2, 2])
  expect(agent.runs).toHaveLength(2)
})

test('a window that follows the turn of a killed process sees it closed', async () => {
  const agent = await rawAgent(({ write }) => void write(message('a1', 'Once upon').slice(0, 2)))
  const { home, threads, subscribe } = await openPlatform()
  const running = spawnCli(['send', agent.url, 'Go', '--thread', '5'], {
    env: { TURNSCOPE_HOME: home },
  })
  await running.printed(/Once upon/)
  subscribe(() => {})
  let seen = ''
  for await (const lines of await threads.follow('5', new AbortController().signal)) {
    if (lines === 'caught-up') await running.stop('SIGKILL')
    else seen += lines
    if (seen.includes('"kind":"close"')) break
  }
  expect(seen).toMatch(/Once upon.*"reason":"abandoned"/s)
})
