import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DataTrack } from './data-track.ts'

const value = fc.constantFrom(1, [1, { a: 2 }], { a: [] }, { todos: [1], other: 2 })
const path = fc.constantFrom('', '/todos', '/todos/-', '/todos/0', '/todos/a', '/files', '/other')
const op = fc.constantFrom('add', 'add', 'remove', 'replace', 'move', 'copy')
const patch = fc.array(fc.record({ op, path, from: path, value }), { maxLength: 3 })
const id = fc.constantFrom('a', 'b')
const change = fc.oneof(
  value.map((state) => ({ op: 'state', state })),
  { weight: 5, arbitrary: patch.map((patch) => ({ op: 'state-patch', patch })) },
  fc.record({ op: fc.constant('activity'), id, content: value }),
  fc.record({ op: fc.constant('activity-patch'), id, patch }),
  id.map((name) => ({ op: 'custom', name: 'file', value: { name } })),
)

function trackOf(changes, keys) {
  const track = new DataTrack({ todos: [] }, keys, () => undefined)
  for (const [row, event] of changes.entries()) track.apply(event, row)
  return track
}

test('wherever the playhead comes from, it shows the data as it was at that row', () => {
  const keys = fc.constantFrom(null, ['todos', 'files'])
  const rows = fc.array(fc.nat(12), { minLength: 4 })
  fc.assert(
    fc.property(fc.array(change, { minLength: 8 }), keys, rows, (changes, keys, rows) => {
      const track = trackOf(changes, keys)
      for (const row of rows) {
        expect(track.at(row)).toEqual(trackOf(changes.slice(0, row + 1), keys).at())
      }
    }),
    { seed: 5, numRuns: 500 },
  )
})

test('preparing to rewind comes to an end, and changes no moment', () => {
  const changes = Array.from({ length: 10_000 }, (_, value) => ({
    op: 'state-patch',
    patch: [{ op: 'add', path: '/todos/-', value }],
  }))
  const track = trackOf(changes, null)
  for (const row of [3, 9500, 5000]) {
    expect(track.prepareRewind()).toBe(true)
    while (track.prepareRewind()) expect(track.at().state.todos).toHaveLength(10_000)
    expect(track.at(row).state.todos).toEqual([...Array(row + 1).keys()])
    track.at(0)
  }
})
