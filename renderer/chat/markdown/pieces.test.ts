import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MarkdownPieces } from './pieces.ts'

const cut = (text) => new MarkdownPieces().of(text)

test('a long message is cut between its paragraphs, and nothing is lost', () => {
  const text = 'A paragraph of some length.\n\n'.repeat(500)
  const pieces = cut(text)
  expect(pieces.length).toBeGreaterThan(5)
  expect(pieces.join('')).toBe(text)
  expect(pieces.every((piece) => piece.startsWith('A paragraph'))).toBe(true)
})

test('a blank line inside a code block is no place to cut', () => {
  const code = `\`\`\`js\n${'const a = 1\n\n'.repeat(200)}\`\`\`\n\n`
  expect(cut(`${code}After\n`)).toEqual([code, 'After\n'])
})

test.each([
  ['code block', '~~~~\n', 'line\n'],
  ['table', '| a | b |\n| - | - |\n', '| 1 | 2 |\n'],
])('a %s that is too long for one piece opens again in the next', (_name, opening, line) => {
  const pieces = cut(opening + line.repeat(4000))
  expect(pieces.length).toBeGreaterThan(2)
  expect(pieces.every((piece) => piece.startsWith(opening + line))).toBe(true)
  expect(pieces.map((piece) => piece.slice(opening.length)).join('')).toBe(line.repeat(4000))
})

test('text with no break at all is still cut, between whole characters', () => {
  const text = `a${'😀'.repeat(20_000)}`
  const pieces = cut(text)
  expect(pieces.join('')).toBe(text)
  expect(pieces.every((piece) => piece.length <= 4000 && piece.isWellFormed())).toBe(true)
})

test('the pieces are the same however the message arrived, and going back shows a beginning', () => {
  const part = fc.constantFrom(
    'word '.repeat(150),
    '\n',
    '\n\n',
    '```\n',
    '- item\n',
    '  more',
    '|-|\n',
  )
  fc.assert(
    fc.property(fc.array(part, { minLength: 60, maxLength: 150 }), (parts) => {
      const growing = new MarkdownPieces()
      let text = ''
      for (const next of parts) {
        text += next
        growing.of(text)
      }
      expect(growing.of(text)).toEqual(cut(text))
      expect(growing.of(text.slice(0, 100))).toEqual([text.slice(0, 100)])
    }),
    { seed: 7, numRuns: 50 },
  )
})
