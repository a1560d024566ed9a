import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { TimelineThread } from '../../../shared/timeline/timeline-fold.ts'
import { judgeAgUi, run } from '../../../tests/support/ag-ui.ts'
import {
  call,
  finished,
  judge,
  message,
  recordingOf,
  result,
  sse,
} from '../../../tests/support/turns.ts'
import { NO_FILTER } from './filter.ts'
import { RowLines } from './row-lines.ts'
import { summaryOf } from './row-summary.ts'

const linesOf = (turn, filter = {}, open = [], showsRaw = false) =>
  new RowLines(turn, { ...NO_FILTER, ...filter }, true, showsRaw).update(new Set(open))
const all = (lines) => Array.from({ length: lines.length }, (_, index) => lines.at(index))
const said = (lines) => all(lines).map(({ first, last }) => summaryOf(first, last))

const turn = judge(
  sse(
    call('t1', 'lookup', '{"a"', ':1}'),
    'data: {"type":"TOOL_CALL_RESULT","toolCallId":"t1","content":"\\u8fd4\\u91d1"}\n\n',
    message('a1', 'Your ', 'Re', 'fund', ' is (1+1)', ' paid'),
    finished,
  ),
)

describe('the lines of the list', () => {
  it('group a run of deltas into one line, which opens', () => {
    const type = 'TEXT_MESSAGE_CONTENT'
    expect(said(linesOf(turn, { type }))).toEqual(['Your Refund is (1+1) paid'])
    const run = turn.rows.find((row) => row.type === type).index
    expect(said(linesOf(turn, { type }, [run])).slice(1)).toEqual([
      'Your ',
      'Re',
      'fund',
      ' is (1+1)',
      ' paid',
    ])
  })

  it('keep a delta with a finding out of the run around it', () => {
    const resent = judge(
      sse(message('a1', 'A long ', 'opening', 'A long opening too', '!', '!'), finished),
    )
    const lines = all(linesOf(resent, { type: 'TEXT_MESSAGE_CONTENT' }))
    expect(lines.map(({ role, first }) => [role, first.severity])).toEqual([
      ['collapsed', null],
      ['row', 'warning'],
      ['collapsed', null],
    ])
  })

  it.each([
    ['a word cut across deltas, in any case', { text: ' refund ' }, ['Refund']],
    ['text that Python escaped', { text: '返金' }, ['返金']],
    ['signs as plain text', { text: '(1+1)' }, [' is (1+1)']],
    ['an id and a type together', { id: 't1 ', type: 'TOOL_CALL_ARGS' }, ['{"a":1}']],
    ['a range of time', { range: { from: 4, to: 6 } }, ['text/event-stream']],
    ['a severity that no row has', { severity: 'error' }, []],
  ])('filter by %s', (_, filter, expected) => {
    expect(said(linesOf(turn, filter))).toEqual(expected)
  })

  it.each([
    ['東京', ['"\\u6771\\u4eac"', 'result']],
    ['HUẾ 🌞', ['result']],
    ['"status":"sunny"', ['result']],
    ['"status": "sunny", "at"', ['result']],
    ['status: sunny', ['result']],
    ['"status":"rain"', []],
  ])('find %s in what json.dumps wrote', (text, expected) => {
    const content = '{"status": "sunny", "at": "\\u6771\\u4eac, Hu\\u1ebf \\ud83c\\udf1e"}'
    const args = ['{"city": ', '"\\u67', '71\\u4eac"', '}']
    const weather = judge(sse(call('t1', 'weather', ...args), result('t1', content)))
    expect(said(linesOf(weather, { text })).map((line) => line.replace(content, 'result'))).toEqual(
      expected,
    )
  })

  it('hide RAW frames until they are asked for, unless one has a finding', () => {
    const raw = { type: 'RAW', event: { name: 'on_chat_model_stream' } }
    const frames = message('a1', 'He', 'l', 'lo').flatMap((frame) => [frame, raw])
    const noisy = judgeAgUi([run(frames), raw])
    const raws = (lines) => all(lines).filter(({ first }) => first.type === 'RAW')
    expect(raws(linesOf(noisy)).map(({ first }) => first.severity)).toEqual(['error'])
    expect(all(linesOf(noisy)).filter(({ count }) => count === 3)).toHaveLength(1)
    expect(said(linesOf(noisy))).toContain('Hello')
    expect(raws(linesOf(noisy, {}, [], true))).toHaveLength(6)
    expect(raws(linesOf(noisy, { text: 'on_chat' }))).toHaveLength(6)
  })

  it('reach every row exactly once, and find it again, whichever runs are open', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(4), { maxLength: 6 }), fc.array(fc.nat(30)), (sizes, open) => {
        const turn = judge(sse(sizes.map((size, id) => message(`a${id}`, ...'x'.repeat(size)))))
        const lines = linesOf(turn, {}, open)
        const covered = all(lines).flatMap(({ first, last, role }, line) =>
          role === 'opened'
            ? []
            : turn.rows.slice(first.index, last.index + 1).map((row) => [row.index, line]),
        )
        expect(covered).toEqual(turn.rows.map(({ index }) => [index, lines.find(index)]))
      }),
      { seed: 8 },
    )
  })

  it.each([{}, { severity: 'warning' }, { text: 'refund' }])(
    'end up alike live and reopened: %o',
    (filter) => {
      const frames = [
        ...call('t1', 'lookup'),
        ...call('t2', 'other'),
        result('t2'),
        ...message('a1', 'Re', 'fund'),
        finished,
      ]
      const { header, entries } = recordingOf({ chunks: frames.map((frame) => sse(frame)) })
      const thread = new TimelineThread(header)
      thread.push(entries[0])
      const live = linesOf(thread.turns[0], filter)
      for (const entry of entries.slice(1)) {
        thread.push(entry)
        live.update(new Set())
      }
      expect(live.length).toBeGreaterThan(0)
      expect(said(live)).toEqual(said(linesOf(thread.turns[0], filter)))
    },
  )
})
