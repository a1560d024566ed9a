import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { judge, message, sse } from '../../../tests/support/turns.ts'
import { TurnIndex } from '../turn-index.ts'
import { Axis } from './axis.ts'
import { limitLines } from './limit-lines.ts'
import { MARK_SIZE, placeMarks } from './marks.ts'
import { TimeScale } from './time-scale.ts'

const chunk = (t, ...frames) => ({ kind: 'chunk', t, text: sse(...frames) })
const indexOf = (during, close = null) =>
  new TurnIndex(judge({ chunks: [], during, close })).update()
const [start, delta] = message('a1', 'x')

describe('the time axis', () => {
  it('collapses a long silence, heartbeats and all, and keeps the rest in proportion', () => {
    const { silences } = indexOf([
      chunk(100, start),
      chunk(9000, ': ping\n\n'),
      chunk(20_100, delta),
    ])
    expect(silences).toEqual([{ from: 100, to: 20_100 }])
    const axis = new Axis(new TimeScale(20_400, silences), null, 1020)
    expect(axis.collapsedRanges().map(({ left, right }) => Math.round(right - left))).toEqual([120])
    expect(axis.x(20_400) - axis.x(20_100)).toBeCloseTo(3 * (axis.x(100) - axis.x(0)))
  })

  it.each([
    ['is short beside the turn', 60_000],
    ['is the whole turn', 3000],
  ])('leaves alone a silence that %s', (_, duration) => {
    expect(new TimeScale(duration, [{ from: 0, to: 3000 }]).segments).toEqual([
      { from: 0, to: duration, start: 0, end: 1, collapsed: false },
    ])
  })

  it('zooms about a point, pans up to the ends, and zooms out to the whole', () => {
    const scale = new TimeScale(1000, [])
    const view = scale.zoom(null, 0.5, 0.5)
    expect(view).toEqual({ from: 250, to: 750 })
    expect(scale.pan(view, 5)).toEqual({ from: 500, to: 1000 })
    expect(scale.zoom(view, 3, 0.9)).toBeNull()
  })

  it('maps pixels and times both ways, with labels that differ, at any zoom', () => {
    const gaps = fc.array(fc.oneof(fc.nat(50), fc.nat(600_000)), { minLength: 1, maxLength: 12 })
    fc.assert(
      fc.property(gaps, fc.nat(30), fc.nat(100), (lengths, zooms, anchor) => {
        const times = [10]
        for (const gap of lengths) times.push(times.at(-1) + gap)
        const { silences } = indexOf(times.map((t) => chunk(t, delta)))
        const scale = new TimeScale(times.at(-1), silences)
        let view = null
        for (let step = 0; step < zooms; step++) view = scale.zoom(view, 0.5, anchor / 100)
        const axis = new Axis(scale, view, 600)
        expect(axis.x(axis.time(321))).toBeCloseTo(321, 1)
        const labels = axis.ticks().map(({ label }) => label)
        expect(new Set(labels).size).toBe(labels.length)
      }),
      { seed: 8 },
    )
  })

  it('reads a bounded number of rows, however many there are', () => {
    let reads = 0
    const rows = new Proxy([], {
      get(_, key) {
        if (key === 'length') return 2_000_000
        reads++
        return Number(key) < 2_000_000 ? { t: Number(key) / 2 } : undefined
      },
    })
    const shown = new Axis(new TimeScale(1_000_000, []), null, 620).sample(rows, 2)
    expect(shown.length).toBe(300)
    expect(reads).toBeLessThan(300 * 25)
  })
})

it('sets marks of one moment side by side, inside the plot', () => {
  const index = indexOf([
    chunk(100, start, 'print\n\n', 'data: nope\n\n'),
    { kind: 'stop', t: 100 },
  ])
  const marks = placeMarks(index, new Axis(new TimeScale(100, []), null, 400))
  expect(marks.map(({ track }) => track)).toEqual(['note', 'warning', 'error', 'user'])
  expect(marks.map(({ x }) => x)).toEqual([3.5, 2.5, 1.5, 0.5].map((n) => 400 - n * MARK_SIZE))
})

describe('the limit lines', () => {
  const lines = (index) =>
    limitLines(index).map(({ name, t, verdict }) => `${name} ${t}${verdict ? ` ${verdict}` : ''}`)

  it('count the silence limits from the last byte while the turn runs', () => {
    expect(lines(indexOf([chunk(100, start), chunk(2000, ': ping\n\n')]))).toEqual([
      'heartbeat 17000',
      'idle 32000',
      'run 1800000',
    ])
  })

  it('tell that the first frame came in time, once the turn is over', () => {
    expect(lines(indexOf([chunk(100, start)], { t: 200 }))).toContain('first-frame 10000 met')
  })

  it('are left out while Hold suspends them, and a late first frame is not called in time', () => {
    const held = { kind: 'model-request', t: 50, call: 1, path: '/', body: '', held: true }
    expect(lines(indexOf([held]))).toEqual([])
    expect(lines(indexOf([held, chunk(15_000, start)], { t: 15_100 }))).toEqual([])
  })

  it('show a limit that ran out once, where it did', () => {
    const limit = { kind: 'limit', limit: 'first-frame', ms: 10_000, t: 10_002 }
    expect(lines(indexOf([limit], { reason: 'limit', t: 10_003 }))).toEqual([
      'first-frame 10002 ran out',
      'run 1800000',
    ])
  })
})
