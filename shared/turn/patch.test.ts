import fc from 'fast-check'
import jsonPatch from 'fast-json-patch'
import { expect, test } from 'vitest'
import { Patcher } from './patch.ts'

const apply = (document, ...patch) => {
  const { revert, ...result } = new Patcher().apply(structuredClone(document), patch)
  return result
}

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
  expect(apply({ text: 'x'.repeat(10_000) }, ...doubling).failure).toContain('own limits')
})
