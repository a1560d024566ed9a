import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  compareFindings,
  compareFrames,
  compareText,
  compareTiming,
  rerunOf,
} from '../../shared/export/compare.ts'
import { firstDifference, pairTurns } from '../../shared/export/compare-threads.ts'
import { align } from '../../shared/export/diff.ts'
import { foldWithTimeline } from '../../shared/timeline/timeline-fold.ts'
import { answer } from '../support/raw-agent.ts'
import { finished, judge, message, recordingOf, sse } from '../support/turns.ts'

const unclosed = judge(sse(message('a1', 'Hel', 'lo').slice(0, -1), finished))
const started = judge({
  body: sse({ type: 'RUN_STARTED' }, message('b7', 'Hello'), finished),
  at: 50,
})

test('findings are gone, new or in both, whatever their frames and ids', () => {
  const rules = Object.entries(compareFindings(unclosed, started)).map(([name, findings]) => [
    name,
    findings.map(({ rule }) => rule),
  ])
  expect(Object.fromEntries(rules)).toEqual({
    gone: ['unclosed-block'],
    added: ['run-started-sent'],
    kept: ['envelope'],
  })
})

test('a finding whose fix names another id is the same finding', () => {
  const other = judge(sse(message('b7', 'Hello').slice(0, -1), finished))
  const reworded = { findings: other.findings.map((one) => ({ ...one, fix: 'Other words.' })) }
  expect(compareFindings(unclosed, reworded)).toMatchObject({ gone: [], added: [] })
  const otherCause = { findings: other.findings.map((one) => ({ ...one, cause: 'other' })) }
  expect(compareFindings(unclosed, otherCause).kept).toEqual([])
})

test.each([
  ['English', (n) => `Order ${n} was sent on Monday. `, 'Monday', 'Friday'],
  ['Japanese', (n) => `注文${n}は月曜日に発送されました。`, '月', '金'],
])('in a long answer in %s, only the changed words are marked', (_, sentence, word, other) => {
  const sentences = Array.from({ length: 3000 }, (_, n) => sentence(n))
  const edited = sentences.map((text, n) => (n % 1000 === 1 ? text.replace(word, other) : text))
  const { after } = compareText(sentences.join(''), edited.join(''))
  expect(after.flatMap(({ text, changed }) => (changed ? text : []))).toEqual([other, other, other])
})

test('where too many words changed, the sentences that stayed still show as the same', () => {
  const [before, after] = ['あい', 'いあ'].map(
    ([a, b]) => `${a.repeat(2000)}${b.repeat(2000)}。同じです。`,
  )
  expect(compareText(before, after).after.at(-1)).toEqual({ text: '同じです。', changed: false })
})

const run = (...turns) =>
  foldWithTimeline(
    recordingOf(
      ...turns.map(([text, said]) => ({ request: { text }, body: answer(said ?? text) })),
    ),
  )
const numbers = ({ before, after }) => [before?.number, after?.number]

test('turns are paired by what the user did, and Compare opens where the answer changed', () => {
  const pairs = pairTurns(run(['a'], ['b'], ['c'], ['d 1']), run(['a'], ['c', 'Other'], ['d 2']))
  expect(pairs.map(numbers)).toEqual([
    [1, 1],
    [2, undefined],
    [3, 2],
    [4, 3],
  ])
  expect(numbers(firstDifference(pairs))).toEqual([3, 2])
})

test('frames line up by type, with a run of deltas as one', () => {
  const label = (run) => run && `${run.count} ${run.first.type}`
  expect(
    compareFrames(unclosed, started).map(({ before, after }) => [label(before), label(after)]),
  ).toEqual([
    [null, '1 RUN_STARTED'],
    ['1 TEXT_MESSAGE_START', '1 TEXT_MESSAGE_START'],
    ['2 TEXT_MESSAGE_CONTENT', '1 TEXT_MESSAGE_CONTENT'],
    [null, '1 TEXT_MESSAGE_END'],
    ['1 RUN_FINISHED', '1 RUN_FINISHED'],
  ])
})

test('timing pairs the phases of the two runs', () => {
  expect(compareTiming(unclosed, started)).toContainEqual({
    name: 'first text',
    before: 10,
    after: 50,
  })
})

test.each([
  ['The order was refunded.', 'The order was not refunded.', 'not '],
  ['返金しました。', '返金を中止しました。', 'を中止'],
  ['Đã hoàn tiền', 'Đã không hoàn tiền', 'không '],
])('from %s to %s the change is %s', (before, after, change) => {
  const changed = compareText(before, after).after.filter((part) => part.changed)
  expect(changed.map(({ text }) => text)).toEqual([change])
})

test('lining up keeps both lists whole, and pairs all of a list that the other contains', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.boolean())), (items) => {
      const whole = items.map(([item]) => item)
      const part = items.filter(([, kept]) => kept).map(([item]) => item)
      const pairs = align(part, whole, String)
      expect(pairs.map(({ after }) => after)).toEqual(whole)
      expect(pairs.flatMap(({ before }) => before ?? [])).toEqual(part)
      expect(pairs.every(({ before, after }) => before === null || before === after)).toBe(true)
    }),
    { seed: 4 },
  )
})

test('a resend and the turn that it repeats find each other', () => {
  const resend = { request: { action: { type: 'resend', of: 1, sameRunId: false } } }
  const thread = foldWithTimeline(recordingOf(answer('a'), answer('b'), resend))
  const pairs = thread.turns.map((turn) => rerunOf(thread, turn)?.map(({ number }) => number))
  expect(pairs).toEqual([[1, 3], undefined, [1, 3]])
})
