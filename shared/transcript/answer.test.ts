import { expect, test } from 'vitest'
import { readAnswer } from './answer.ts'

test.each([
  ['text', '042', '042'],
  ['number', ' －１.５ ', -1.5],
  ['boolean', 'False', false],
  ['json', '{"a": [null]}', { a: [null] }],
  ['json', 'null', null],
])('a %s question reads %s', (type, text, value) => {
  expect(readAnswer({ key: 'k', type }, text)).toEqual(value)
})

test.each([
  ['number', '1,5'],
  ['number', '0x10'],
  ['number', '1e999'],
  ['number', '918273645500000042'],
  ['json', '[918273645500000042]'],
  ['boolean', '1'],
  ['json', "{'a': 1}"],
])('a %s question refuses %s', (type, text) => {
  expect(() => readAnswer({ key: 'k', type }, text)).toThrow(/^The (question|answer to) `k` /)
})
