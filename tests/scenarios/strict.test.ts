import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { failuresOf } from '../../shared/scenario/expectations.ts'
import { runCli } from '../support/cli.ts'
import { answer } from '../support/raw-agent.ts'
import { judge, sse } from '../support/turns.ts'
import { useBench } from './support.ts'

const bench = useBench()
const runError = sse({ type: 'RUN_ERROR', message: 'The model is down.' })
const warned = `debug\n\n${answer('Hi')}`

test.each([
  [1, '{}', false, 'passed', runError],
  [1, '{}', true, 'failed', runError],
  [2, '{}', false, 'failed', runError],
  [2, '{ tools: { notCalled: refund } }', false, 'failed', runError],
  [2, '{ outcome: failed }', true, 'passed', runError],
  [2, '{ error: { contains: down } }', true, 'passed', runError],
  [2, '{}', false, 'passed', warned],
  [2, '{}', true, 'failed', warned],
  [2, '{}', true, 'passed', answer('Hi')],
])('version %i, expect %s, strict %s: %s', async (version, expected, strict, status, body) => {
  const text = `version: ${version}\nsteps: [{ send: Hi, expect: ${expected} }]`
  expect((await bench.run(text, await bench.raw(() => body), { strict })).status).toBe(status)
})

test('a time in which Turnscope stood still does not count against `timing`', () => {
  const failuresWith = (during) => {
    const last = judge({ body: answer('Hi'), at: 3000, during })
    return failuresOf({ timing: { firstFrame: 500, total: 500 } }, { turns: [last], last })
  }
  expect(failuresWith([])).toHaveLength(2)
  expect(failuresWith([{ kind: 'stall', ms: 2800 }])).toEqual([])
})

test('--strict makes send, lint and run exit 1, and a version 1 file gets a notice', async () => {
  const { url } = await bench.raw(() => runError)
  const cwd = bench.platform.home
  writeFileSync(join(cwd, 'old.yaml'), 'version: 1\nsteps: [{ send: Hi }]')
  const results = await Promise.all([
    runCli(['send', url, 'Hi', '--strict']),
    runCli(['lint', '-', '--strict'], { input: warned }),
    runCli(['lint', '-', '--strict'], { input: answer('Hi') }),
    runCli(['run', 'old.yaml', '--agent', url], { cwd }),
    runCli(['run', 'old.yaml', '--agent', url, '--strict'], { cwd }),
  ])
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual([
    [1, '--strict: turn 1 failed.\n'],
    [1, expect.stringContaining('--strict: turn 1 has the warning ')],
    [0, ''],
    [0, expect.stringContaining('notice: old.yaml: This file has `version: 1`')],
    [1, ''],
  ])
})
