import { expect, test } from 'vitest'
import { evaluate } from './arithmetic.ts'

test.each([
  ['12 * (3 + 4)', 84],
  ['10 - 4 - 3', 3],
  ['8 / 4 × 2', 4],
  ['-2 ^ 2', -4],
  ['2 ^ 3 ^ 2', 512],
  ['0.1 + .2', 0.3],
])('%s is %d', (expression, value) => {
  expect(evaluate(expression)).toBe(value)
})

test.each([
  ['1 / 0', 'not a finite number'],
  ['(1 + 2', 'ends too early'],
  ['1 2', 'Unexpected "2"'],
  ['process.exit()', 'Unexpected "p"'],
])('%s is refused', (expression, cause) => {
  expect(() => evaluate(expression)).toThrow(cause)
})
