import { expect, test } from 'vitest'
import { readExactJson, readExactObject } from './exact-json.ts'

test.each(['0', '-0.0', '0.10', '1e21', '1500E-2', '9007199254740992', '"918273645500000042"'])(
  '%s is read as written',
  (text) => expect(readExactJson(`\ufeff [${text}]\r\n`, 'It')).toEqual([JSON.parse(text)]),
)

test.each([
  ['{"a\\"":[918273645500000042]}', /`918273645500000042` .* become `918273645500000000`/],
  ['9007199254740993.0', /become `9007199254740992`/],
  ['0.12345678901234567890', /cannot be sent exactly/],
  ['1e999', /become `null`/],
  ['1e-999', /become `0`/],
  ["{'a': 1}", /^It is not valid JSON: .*position 1/],
  ['['.repeat(300), /deeper than 256/],
  ['[]', /must be a JSON object, not an array/],
])('refuses what would not go out as written (%#)', (text, cause) => {
  expect(() => readExactObject(text, 'It')).toThrow(cause)
})
