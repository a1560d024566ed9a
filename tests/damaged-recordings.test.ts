import { readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { turnsHeading } from '../shared/export/heading.ts'
import { parseRecording, serializeRecording } from '../shared/formats/recording.ts'
import { foldRecording } from '../shared/turn/thread-fold.ts'
import { runCli } from './support/cli.ts'
import { openPlatform, say, talkTo } from './support/platform.ts'
import { answered, faultsOf, recordingOf, sse } from './support/turns.ts'

const turn = { chunks: answered.map((frame) => sse(frame)) }
const LINES_PER_TURN = 7
const lines = serializeRecording(recordingOf(turn, turn, turn)).split('\n')
const damage = (...indexes) =>
  lines.map((line, index) => (indexes.includes(index) ? line.slice(0, -9) : line)).join('\n')
const faultsByTurn = (text) => foldRecording(parseRecording(text)).turns.map(faultsOf)

describe('a damaged line', () => {
  const everyLineButTheLast = Array.from({ length: 3 * LINES_PER_TURN - 1 }, (_, at) => at + 1)

  test.each(everyLineButTheLast)('marks its own turn, and blames none (line %i)', (index) => {
    const recording = parseRecording(damage(index))
    expect(recording.notices).toEqual([`Line ${index + 1} is damaged and skipped.`])
    const expected = [[], [], []].with(Math.floor((index - 1) / LINES_PER_TURN), [
      'recording-damaged',
    ])
    expect(faultsByTurn(damage(index))).toEqual(expected)
    expect(faultsByTurn(serializeRecording(recording))).toEqual(expected)
  })

  test('that held the terminal frame does not count as a failed turn', () => {
    const { turns } = foldRecording(parseRecording(damage(6)))
    expect(turnsHeading(turns)).toMatchObject({
      tone: 'warning',
      text: expect.not.stringMatching(/failed/),
    })
  })

  test('may take a whole turn with it', () => {
    const zeroed = lines.toSpliced(8, LINES_PER_TURN, '\0'.repeat(900)).join('\n')
    expect(faultsByTurn(zeroed)).toEqual([[], ['recording-damaged'], []])
  })

  test('with a wild turn number makes up no turns', () => {
    const wild = lines.with(3, lines[3].replace('"turn":1', '"turn":900000000')).join('\n')
    expect(faultsByTurn(wild)).toEqual([['recording-damaged'], [], []])
  })
})

test('a stored thread with a damaged request keeps its later turns, and goes on', async () => {
  const { platform, conversation, target, agent } = await talkTo()
  for (const text of ['one', 'two', 'three']) await say(conversation, text)
  const stored = readFileSync(conversation.path, 'utf8')
  writeFileSync(conversation.path, stored.replace('"text":"two"', '"text":two'))

  const { threads } = await openPlatform({ home: platform.home })
  const reopened = await threads.open(conversation.id, target)
  expect((await say(reopened, 'four')).number).toBe(4)
  expect(await threads.list()).toMatchObject([{ turns: 4, errors: 0, warnings: 1 }])
  await expect(say(reopened, { type: 'resend', of: 2, sameRunId: false })).rejects.toThrow(
    'damaged',
  )
  await say(reopened, { type: 'fork', of: 4, text: 'five' })
  const asked = agent.runs.at(-1).body.history.filter(({ role }) => role === 'user')
  expect(asked.map(({ content }) => content)).toEqual(['one', 'three'])
})

test.concurrent.for([
  ['its only request', damage(1).split('\n', 8).join('\n'), 'The request is damaged'],
  ['its only line', damage(1).split('\n', 2).join('\n'), 'no turn that can be read'],
  ['a chunk', damage(6), 'not checked'],
])('lint exits 2 for a recording in which %s is damaged', async ([, input, says], { expect }) => {
  expect(await runCli(['lint', '-'], { input })).toMatchObject({
    code: 2,
    stdout: expect.stringContaining(says),
  })
})
