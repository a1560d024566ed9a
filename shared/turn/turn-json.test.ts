import { expect, test } from 'vitest'
import { judge, message, sse } from '../../tests/support/turns.ts'
import { LONG_TEXT } from '../transcript/blocks.ts'
import { turnJson } from './turn-json.ts'

test('the answer of a flood is given up to its first mebibyte', () => {
  const pieces = ['a', 'b', 'c'].map((letter) => letter.repeat(600_000))
  const [start, content] = message('a1', '')
  const frames = [start, ...pieces.map((delta) => ({ ...content, delta }))]
  const { answer } = turnJson(judge({ body: sse(frames), close: { reason: 'too-large' } }))
  expect(answer === `${pieces.join('').slice(0, LONG_TEXT)}…`).toBe(true)
})
