import { expect, test } from 'vitest'
import { judgeAgUi, runFinished, runStarted } from '../../tests/support/ag-ui.ts'
import { message, sse } from '../../tests/support/turns.ts'
import { changesForEos } from './changes.ts'

const answer = [message('a1', 'Hello'), runFinished()]
const step = ['STEP_STARTED', 'STEP_FINISHED'].map((type) => ({ type, stepName: 'plan' }))
const raw = { type: 'RAW', event: {} }

test.each([
  ['thinks for 11 s after RUN_STARTED', [[11_000, answer]], ['first-frame-late', 'heartbeats']],
  [
    'sends only RAW for 11 s',
    [
      [20, raw],
      [11_000, answer],
    ],
    ['first-frame-late', 'heartbeats'],
  ],
  ['hangs after RUN_STARTED', [[11_000]], ['first-frame-late', 'heartbeats']],
  ['is quick', [[20, answer]], ['early-frame', 'heartbeats']],
  [
    'starts early and falls silent',
    [
      [20, step],
      [20_000, answer],
    ],
    ['heartbeat-gap'],
  ],
  ['starts early and hangs', [[20, step], [40_000]], ['idle-timeout']],
  [
    'starts early and pings',
    [
      [20, step],
      [10_000, ': ping\n\n'],
      [20_000, answer],
    ],
    [],
  ],
])('an agent that %s is held to the time limits of EOS', (_, chunks, expected) => {
  const during = chunks.map(([t, ...frames]) => ({ kind: 'chunk', t, text: sse(...frames) }))
  const turn = judgeAgUi([runStarted], { during, close: { t: during.at(-1).t } })
  const ids = changesForEos(turn).map(({ id }) => id)
  expect(ids.filter((id) => /frame-late|early|heartbeat|timeout/.test(id))).toEqual(expected)
})

test('a stall of Turnscope itself does not count against the agent', () => {
  const during = [
    { kind: 'stall', t: 35_000, ms: 34_000, wallMs: 34_000 },
    { kind: 'chunk', t: 35_000, text: sse(answer) },
  ]
  const turn = judgeAgUi([runStarted], { during, close: { t: 35_000 } })
  expect(changesForEos(turn).map(({ id }) => id)).not.toContain('first-frame-late')
})
