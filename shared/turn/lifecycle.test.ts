import { expect, test } from 'vitest'
import { createActor, SimulatedClock } from 'xstate'
import { NO_LIMITS } from '../contract/limits.ts'
import { PHASES } from '../formats/entries.ts'
import { PROFILES } from '../profiles/profiles.ts'
import { lifecycleMachine } from './lifecycle.ts'

function startTurn({ limits = PROFILES.eos.limits, severalRuns = false } = {}) {
  const clock = new SimulatedClock()
  let lastByteAt = null
  const actor = createActor(lifecycleMachine, {
    clock,
    input: { limits, severalRuns, now: () => clock.now(), lastByteAt: () => lastByteAt },
  })
  const said = []
  actor.on('*', ({ limit, reason }) => said.push(`${limit ?? `abort ${reason}`} at ${clock.now()}`))
  actor.start()
  const turn = {
    said,
    phase: () => actor.getSnapshot().value,
    send(...types) {
      for (const type of types) actor.send({ type })
    },
    close: (outcome) => actor.send({ type: 'CLOSED', outcome }),
    byte() {
      lastByteAt = clock.now()
    },
    wait(ms) {
      for (let waited = 0; waited < ms; waited += 250) clock.increment(250)
    },
    stream() {
      turn.byte()
      turn.send('SENT', 'FRAME')
      return turn
    },
  }
  return turn
}

test('its states are the phases of a recording', () => {
  expect(Object.keys(lifecycleMachine.states)).toEqual(PHASES)
})

test.each(['completed', 'interrupted', 'failed'])(
  'a terminal frame and a close end as %s',
  (outcome) => {
    const turn = startTurn().stream()
    turn.send('TERMINAL')
    expect(turn.phase()).toBe('closing')
    turn.close(outcome)
    turn.wait(60_000)
    expect([turn.phase(), turn.said]).toEqual([outcome, []])
  },
)

test('the first frame is due 10 s after the request, whatever else has come', () => {
  const turn = startTurn()
  turn.wait(4000)
  turn.send('SENT')
  turn.byte()
  turn.wait(5750)
  expect(turn.phase()).toBe('waiting')
  turn.wait(250)
  expect(turn.said).toEqual(['first-frame at 10000', 'abort limit at 10000'])
  expect(turn.phase()).toBe('failed')
})

test('a connection that never opens runs into the same limit', () => {
  const turn = startTurn()
  turn.wait(10_000)
  expect(turn.said).toEqual(['first-frame at 10000', 'abort limit at 10000'])
})

test('a ping that lands just past the heartbeat limit is within the grace', () => {
  const turn = startTurn().stream()
  for (let ping = 0; ping < 5; ping++) {
    turn.wait(15_500)
    turn.byte()
  }
  expect([turn.phase(), turn.said]).toEqual(['streaming', []])
})

test('each long silence is reported once, and the turn goes on', () => {
  const turn = startTurn({ limits: { ...NO_LIMITS, heartbeat: 15_000 } }).stream()
  turn.wait(50_000)
  turn.byte()
  turn.wait(50_000)
  expect(turn.said).toEqual(['heartbeat at 15750', 'heartbeat at 65750'])
  expect(turn.phase()).toBe('streaming')
})

test('silence fails the turn at the idle limit, counted from the last byte', () => {
  const turn = startTurn().stream()
  turn.wait(7000)
  turn.byte()
  turn.wait(40_000)
  expect(turn.said).toEqual(['heartbeat at 22750', 'idle at 37000', 'abort limit at 37000'])
})

test('heartbeats do not carry a turn past the run limit', () => {
  const turn = startTurn({ limits: { ...PROFILES.eos.limits, run: 60_000 } }).stream()
  for (let ping = 0; ping < 7; ping++) {
    turn.wait(10_000)
    turn.byte()
  }
  expect(turn.said).toEqual(['run at 60000', 'abort limit at 60000'])
})

test('suspending the limits reaches the timers that already run', () => {
  const turn = startTurn()
  turn.send('SENT')
  turn.wait(9000)
  turn.send('SUSPEND_LIMITS')
  turn.wait(120_000)
  expect([turn.phase(), turn.said]).toEqual(['waiting', []])
})

test.each([
  ['FRAME TERMINAL', 'lingered'],
  ['NO_STREAM', 'not-a-stream'],
])('after %s the platform waits 2 s for the close, and no limit applies', (events, reason) => {
  const turn = startTurn({ limits: { 'first-frame': 500, heartbeat: 500, idle: 500, run: 500 } })
  turn.byte()
  turn.send('SENT', ...events.split(' '))
  turn.wait(2000)
  expect(turn.said).toEqual([`abort ${reason} at 2000`])
})

test('where several runs may share a stream, only a limit ends the wait for the close', () => {
  const turn = startTurn({ limits: { ...NO_LIMITS, idle: 20_000 }, severalRuns: true }).stream()
  turn.send('TERMINAL', 'FRAME')
  expect(turn.phase()).toBe('streaming')
  turn.send('TERMINAL')
  turn.wait(20_000)
  expect(turn.said).toEqual(['idle at 20000', 'abort limit at 20000'])
})

test('Stop aborts the request, but cannot undo a terminal frame', () => {
  const [early, late] = [startTurn(), startTurn().stream()]
  early.send('STOP')
  late.send('TERMINAL', 'STOP')
  late.close('completed')
  expect([early.phase(), early.said]).toEqual(['stopped', ['abort stopped at 0']])
  expect([late.phase(), late.said]).toEqual(['completed', ['abort stopped at 0']])
})
