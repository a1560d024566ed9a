import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readCapture } from '../shared/formats/capture.ts'
import { foldRecording } from '../shared/turn/thread-fold.ts'
import { faultsOf } from './support/turns.ts'

const read = (name) => readFileSync(new URL(`cases/${name}`, import.meta.url))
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

describe('as a capture', () => {
  test.each(cases)('%s', (name, verdict) => {
    const capture = readCapture(read(`${name}.sse`), {
      profile: 'eos',
      production: false,
      rules: {},
    })
    expectVerdict(foldRecording(capture).turns[0], verdict)
  })
})
