import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DataTracker } from '../transcript/data-tracker.ts'
import { DataHistory } from './data-history.ts'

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

function trackOf(changes, stateKeys) {
  const tracker = new DataTracker({ initialState: { todos: [] }, stateKeys, earlierActivity() {} })
  const history = new DataHistory()
  for (const [row, event] of changes.entries()) {
    history.record({ index: row, raw: '' }, event, tracker)
    tracker.apply(event)
  }
  return (row = Infinity) => history.at(row, () => tracker.read())
}

test('wherever the playhead goes, it shows the data of that row, and what it showed stays', () => {
  const keys = fc.constantFrom(null, ['todos', 'files'])
  const rows = fc.array(fc.nat(160), { minLength: 6 })
  fc.assert(
    fc.property(fc.array(change, { minLength: 150 }), keys, rows, (changes, keys, rows) => {
      const at = trackOf(changes, keys)
      const shown = rows.map((row) => at(row))
      expect(shown).toEqual(rows.map((row) => trackOf(changes.slice(0, row + 1), keys)()))
    }),
    { seed: 5, numRuns: 60 },
  )
})

test('a long list is right at any row', () => {
  const changes = Array.from({ length: 20_000 }, (_, value) => ({
    op: 'state-patch',
    patch: [{ op: 'add', path: '/todos/-', value }],
  }))
  const at = trackOf(changes, null)
  const rows = [3, 19_500, 5000, 5001, 4999]
  expect(rows.map((row) => at(row).state.todos)).toEqual(
    rows.map((row) => [...Array(row + 1).keys()]),
  )
})
