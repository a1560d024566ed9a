import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { runCli } from './support/cli.ts'
import { talkTo } from './support/platform.ts'
import { faultsOf } from './support/turns.ts'

const pathOf = (name) => fileURLToPath(new URL(`cases/${name}`, import.meta.url))
const read = (name) => readFileSync(pathOf(name))
const cases = Object.entries(JSON.parse(read('expected.json').toString()))

function expectVerdict(turn, { expect: rules, allow = [], outcome, answer, mentions }) {
  expect(
    faultsOf(turn)
      .filter((rule) => !allow.includes(rule))
      .sort(),
  ).toEqual([...rules].sort())
  if (outcome) expect(turn.outcome).toBe(outcome)
  if (answer) expect(turn.answer).toBe(answer)
  if (mentions) {
    const { message, fix } = turn.findings.find(({ rule }) => rule === rules[0])
    expect(`${message} ${fix}`).toContain(mentions)
  }
}

describe('through turnscope lint', () => {
  test.concurrent.each(cases)('%s', async (name, verdict) => {
    const { code, json } = await runCli(['lint', pathOf(`${name}.sse`), '--json'])
    expectVerdict(json.turns[0], verdict)
    expect(code).toBe(json.turns[0].findings.some(({ severity }) => severity === 'error') ? 1 : 0)
  })
})

describe('over a socket', () => {
  test.each(cases)('%s', async (name, verdict) => {
    const { say } = await talkTo(() => read(`${name}.sse`))
    expectVerdict(await say(), verdict)
  })
})
