import fc from 'fast-check'
import jsonPatch from 'fast-json-patch'
import { expect, test } from 'vitest'
import { Patcher } from './patch.ts'

const apply = (document, ...patch) => new Patcher().apply(document, patch)

test('a patch that fails halfway changes nothing', () => {
  const document = fc.dictionary(
    fc.stringMatching(/^[a-c/~]{1,2}$/),
    fc.jsonValue({ maxDepth: 2 }),
    {
      noNullPrototype: true,
    },
  )
  fc.assert(
    fc.property(document, document, (from, to) => {
      fc.pre(!/__proto__|constructor/.test(JSON.stringify([from, to])))
      const { document, failure } = apply(from, ...jsonPatch.compare(from, to), {
        op: 'remove',
        path: '/absent',
      })
      expect(failure).not.toBeNull()
      expect(document).toEqual(from)
    }),
    { seed: 6902, numRuns: 200 },
  )
})

test('move, copy and test work on what earlier operations left', () => {
  expect(
    apply(
      { list: [1, 2] },
      { op: 'move', from: '/list/0', path: '/list/-' },
      { op: 'copy', from: '/list', path: '/a~1b' },
      { op: 'test', path: '/a~1b', value: [2, 1] },
    ),
  ).toEqual({ document: { list: [2, 1], 'a/b': [2, 1] }, failure: null })
})

test.each([
  [{ op: 'replace', path: '/toString', value: 1 }, 'does not exist'],
  [{ op: 'add', path: '/list/01', value: 1 }, 'an array of 2'],
  [{ op: 'add', path: '/list/3', value: 1 }, 'an array of 2'],
  [{ op: 'add', path: 'list', value: 1 }, 'JSON pointer'],
  [{ op: 'add', path: '/a' }, 'no `value`'],
  [{ op: 'append', path: '/list', value: 1 }, '`op` must be'],
  [{ op: 'add', path: '/__proto__', value: { polluted: true } }, 'not allowed'],
])('%j is refused with its cause', (operation, cause) => {
  expect(apply({ list: [1, 2] }, operation)).toEqual({
    document: { list: [1, 2] },
    failure: expect.stringContaining(cause),
  })
})

test('a document that doubles again and again is refused', () => {
  const doubling = Array.from({ length: 60 }, (_, at) => ({ op: 'copy', from: '', path: `/${at}` }))
  expect(apply({ text: 'x'.repeat(10_000) }, ...doubling).failure).toContain("Turnscope's limit")
})

test('a value cannot move into its own child', () => {
  expect(
    apply({ list: [[], []] }, { op: 'move', from: '/list/0', path: '/list/0/0' }).failure,
  ).toContain('its own child')
})

test('the limit is on the size of the state, however many patches copy or move', () => {
  const patcher = new Patcher()
  let document = { text: 'x'.repeat(100_000) }
  const failures = (count, operation) =>
    Array.from({ length: count }, (_, at) => {
      const result = patcher.apply(document, [operation(at)])
      document = result.document
      return result.failure
    }).filter(Boolean)
  expect(failures(500, () => ({ op: 'copy', from: '/text', path: '/again' }))).toEqual([])
  expect(failures(40, (at) => ({ op: 'copy', from: '', path: `/${at}` }))).toHaveLength(34)
  expect(JSON.stringify(document).length).toBeLessThan(16 * 2 ** 20)
})

test('patches give what a reference library gives, and change nothing that was frozen', () => {
  const value = fc.constantFrom(1, [1, { a: 2 }], { a: [] }, { a: { a: [[]] } })
  const path = fc.constantFrom('/a', '/b', '/a/a', '/a/0', '/a/a/0', '/b/a', '/b/a/0', '/a/1/a')
  const op = fc.constantFrom('add', 'add', 'remove', 'replace', 'move', 'copy')
  const step = fc.tuple(
    fc.array(fc.record({ op, path, from: path, value }), { maxLength: 3 }),
    fc.boolean(),
  )
  fc.assert(
    fc.property(fc.array(step, { minLength: 20 }), (steps) => {
      const patcher = new Patcher()
      const frozen = []
      let document = { a: { a: [] } }
      for (const [patch, freeze] of steps) {
        const before = JSON.parse(JSON.stringify(document))
        const result = patcher.apply(document, patch)
        document = result.document
        const copy = JSON.parse(JSON.stringify(patch))
        expect(document).toEqual(
          result.failure ? before : jsonPatch.applyPatch(before, copy).newDocument,
        )
        if (!freeze) continue
        patcher.freeze()
        frozen.push([document, structuredClone(document)])
      }
      for (const [given, asItWas] of frozen) expect(given).toEqual(asItWas)
    }),
    { seed: 6902, numRuns: 300 },
  )
})
