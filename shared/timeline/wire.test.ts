import fc from 'fast-check'
import { expect, it } from 'vitest'
import { judge } from '../../tests/support/turns.ts'

const frame = (name) => `{"type":"CUSTOM","name":"${name}"}`
const wireTexts = (turn) =>
  turn.rows.map((row) => turn.wireText(row)).filter((text) => text !== null)

/** An event, and how many rows it gives. */
const EVENTS = [
  [`data: ${frame('東京')}\n\n`, 1],
  [`data:${frame('東京')}\r\n\r\n`, 1],
  [`event: message\ndata: ${frame('named')}\r\r`, 1],
  [`${frame('no prefix')}\n\n`, 1],
  [`data: data: ${frame('twice')}\n\n`, 1],
  [`data: ${frame('one')}\ndata: ${frame('two')}\n\n`, 2],
  [`: ping\ndata: ${frame('after a comment')}\n\n`, 2],
  [':ping\n\n', 1],
  ['DEBUG calling the model\n\n', 1],
  ['data: {"type":\ndata: "CUSTOM"}\n\n', 1],
]

it('gives each row the event that it came in, however the bytes were cut', () => {
  const events = fc.array(fc.constantFrom(...EVENTS), { minLength: 1, maxLength: 8 })
  fc.assert(
    fc.property(events, fc.array(fc.nat(400), { maxLength: 40 }), (events, cuts) => {
      const bytes = Buffer.from(events.map(([text]) => text).join(''))
      const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length]
      const chunks = edges.slice(1).map((end, index) => bytes.subarray(edges[index], end))
      expect(wireTexts(judge({ chunks: chunks.filter(({ length }) => length > 0) }))).toEqual(
        events.flatMap(([text, rows]) => Array(rows).fill(text)),
      )
    }),
    { seed: 14, numRuns: 150 },
  )
})

it('keeps a byte-order mark, an invalid byte and a missing last blank line', () => {
  const body = Buffer.concat([
    Buffer.from('\ufeff'),
    Buffer.from(`data: ${frame('caf\xe9')}\n\n`, 'latin1'),
    Buffer.from(`data: ${frame('é')}\n`),
  ])
  expect(wireTexts(judge({ body }))).toEqual([
    `\ufeffdata: ${frame('caf\udce9')}\n\n`,
    `data: ${frame('é')}\n`,
  ])
})

it('gives the lines near the row where the stream has no blank line', () => {
  const lines = Array.from({ length: 100 }, (_, index) => `data: ${frame(index)}\n`)
  expect(wireTexts(judge({ chunks: lines }))[50]).toBe(lines.slice(44, 57).join(''))
})
