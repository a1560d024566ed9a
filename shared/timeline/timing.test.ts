import { describe, expect, it } from 'vitest'
import { call, finished, judge, message, result, sse } from '../../tests/support/turns.ts'
import { timingOf, whereTimeWent } from './timing.ts'

/** Each chunk is a time and the frames that came at it. */
const turnOf = (chunks, closedAt, after = []) =>
  judge({
    chunks: [],
    during: chunks.map(([t, ...frames]) => ({ kind: 'chunk', t, text: sse(...frames) })),
    close: { t: closedAt },
    after,
  })
const answer = [...message('a1', 'Hi'), finished]
const [start, delta, end] = message('a1', 'Hi')
const step = { type: 'STEP_STARTED', stepName: 'work' }

describe('where the time went', () => {
  it.each([
    [
      'a late first frame',
      [[4000, answer]],
      4010,
      /^Of 4.01 s, 4 s passed before the first frame.*model was called/,
    ],
    ['a first frame too soon to blame a model', [[150, answer]], 160, /still a prompt start/],
    [
      'the call, not the step around it',
      [
        [10, step],
        [20, call('t1', 'search')],
        [2900, result('t1')],
        [3000, answer],
      ],
      3000,
      /between the first frame and the first text, mostly in the tool call search\.$/,
    ],
    [
      'reasoning',
      [
        [10, { type: 'REASONING_MESSAGE_START' }],
        [900, { type: 'REASONING_MESSAGE_END' }, answer],
      ],
      900,
      /mostly in reasoning/,
    ],
    [
      'a long answer inside a step',
      [
        [10, step, start, delta],
        [300, delta],
        [600, delta],
        [900, delta, end, finished],
      ],
      900,
      /after the first text, while the answer streamed/,
    ],
    ['a stall in the answer', [[10, start, delta]], 30_010, /30 s of it in one silence/],
    ['a stream left open', [[10, answer]], 2010, /after the terminal frame/],
    ['no frame', [], 10_000, /^All 10 s went into waiting for a first frame/],
    ['nothing in a quick turn', [[10, answer]], 12, /nothing held it up/],
  ])('blames %s', (_, chunks, closedAt, sentence) => {
    expect(whereTimeWent(turnOf(chunks, closedAt))).toMatch(sentence)
  })
})

describe('the phases', () => {
  const figures = (turn) =>
    timingOf(turn).map(({ phases }) => Object.fromEntries(phases.map(({ name, ms }) => [name, ms])))

  it('come from the agent, the platform and the window', () => {
    const own = { type: 'CUSTOM', name: 'turn-timing', value: { 'model call': 70 } }
    const turn = turnOf(
      [
        [20, step],
        [100, own, answer],
      ],
      110,
      [
        { kind: 'timing', part: 'store', totalMs: 3, slowestMs: 1 },
        {
          kind: 'timing',
          part: 'window',
          phases: { firstChunk: 22, firstText: 103, firstPaint: 116, end: 112 },
        },
      ],
    )
    expect(figures(turn)).toEqual([
      { 'model call': 70 },
      {
        headers: 5,
        'first frame': 20,
        'first text': 100,
        'longest silence': 80,
        'terminal frame': 100,
        closed: 110,
        storing: 3,
        'slowest write': 1,
      },
      {
        'first chunk received': 22,
        'first text received': 103,
        'first paint': 116,
        end: 112,
        'lag behind the platform': 16,
      },
    ])
  })

  it('leave out what did not happen', () => {
    expect(figures(turnOf([], 500))).toEqual([
      {},
      { headers: 5, 'longest silence': 495, closed: 500 },
      {},
    ])
  })
})
