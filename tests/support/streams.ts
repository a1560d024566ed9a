import fc from 'fast-check'
import { call, finished, interrupted, message, result, sse } from './turns.ts'

// Generators of EOS streams, for property tests.

const text = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 8 }),
  fc.constantFrom('\n\n', 'data: ', '\r', '\u2028', '\ufeff', '"', '\\n', 'こんにちは', 'Việt'),
)
const json = fc.jsonValue({ maxDepth: 2 })

// The mark gives the message visible text, and keeps a later delta from restating it by chance.
const deltas = fc.array(text, { maxLength: 4 }).map((rest) => ['§', ...rest.map((t) => `.${t}`)])

const answer = deltas.map((pieces) => (id) => message(id, ...pieces))

const reasoning = fc.tuple(deltas, fc.boolean()).map(
  ([pieces, named]) =>
    (id) =>
      message(named ? id : undefined, ...pieces).map(({ type, role, ...fields }) => ({
        type: type.replace('TEXT', 'REASONING'),
        ...fields,
      })),
)

const toolCall = fc.tuple(json, fc.nat(), text).map(([args, cut, content]) => (id) => {
  const characters = [...JSON.stringify({ args })]
  const at = cut % characters.length
  const pieces = [characters.slice(0, at).join(''), characters.slice(at).join('')]
  return [...call(id, 'lookup', ...pieces), result(id, content)]
})

const state = fc.tuple(json, fc.constantFrom('state', 'snapshot')).map(([todo, field]) => () => [
  { type: 'STATE_SNAPSHOT', [field]: { todos: [] } },
  { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/todos/-', value: todo }] },
])

const custom = json.map((value) => () => [{ type: 'CUSTOM', name: 'progress', value: { value } }])

const simple = fc.oneof(answer, reasoning, toolCall, state, custom)

const step = fc.tuple(simple, fc.boolean()).map(([inner, byId]) => (id) => {
  const name = byId ? { stepId: id } : { stepName: id }
  return [
    { type: 'STEP_STARTED', ...name, ...(byId && { name: 'Plan' }) },
    ...inner(id),
    { type: 'STEP_FINISHED', ...name },
  ]
})

const ending = fc.oneof(
  answer.map((last) => ({ frames: [...last('last'), finished], outcome: 'completed' })),
  fc.constant({ frames: [{ type: 'RUN_ERROR', message: 'No model.' }], outcome: 'failed' }),
  fc
    .constantFrom(
      { type: 'approval' },
      { kind: 'input' },
      { type: 'choice', options: ['a', 'b'] },
      { type: 'review', args: { to: 'a' } },
      { type: 'authorization', authorizeUrl: 'https://login.example.com/' },
    )
    .map((kind) => ({
      frames: [interrupted({ id: 'i1', message: 'Go on?', ...kind })],
      outcome: 'interrupted',
    })),
)

export const correctTurn = fc
  .tuple(fc.array(fc.oneof(simple, step), { maxLength: 6 }), ending)
  .map(([parts, { frames, outcome }]) => ({
    frames: [...parts.flatMap((part, index) => part(`b${index}`)), ...frames],
    outcome,
  }))

const wireStyle = fc.record({
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  opening: fc.constantFrom('', '\ufeff'),
  prefix: fc.constantFrom('data: ', 'data:', 'event: message\nid: 1\ndata: '),
  between: fc.constantFrom('', '\n', ': ping\n\n', ':\n', 'retry: 100\n\n'),
})

/** A correct turn, with its `body` in one of the ways that SSE allows. */
export const correctStream = fc.tuple(correctTurn, wireStyle).map(([turn, style]) => {
  const events = turn.frames.map((frame) => `${style.prefix}${JSON.stringify(frame)}\n\n`)
  const body = `${style.opening}${events.join(style.between)}`.replaceAll('\n', style.lineEnd)
  return { ...turn, body }
})

const splinter = fc.constantFrom(
  ...['data:', 'data: ', '\n', '\r', '\n\n', '\\n', '{', '}', '[', '"', "'", ':', 'null', 'NaN'],
  ...['[DONE]', '\ufeff', '__proto__', 'あ', sse(finished), sse({ type: 'RUN_STARTED' })],
)

const damage = fc.record({
  at: fc.nat(),
  removed: fc.oneof(fc.nat(2), fc.nat(120)),
  added: fc.oneof(
    splinter.map((piece) => Buffer.from(piece)),
    fc.uint8Array({ maxLength: 3 }),
  ),
})

const withDamagedBytes = fc
  .tuple(correctStream, fc.array(damage, { maxLength: 6 }))
  .map(([{ body }, damages]) =>
    damages.reduce((bytes, { at, removed, added }) => {
      const start = at % (bytes.length + 1)
      return Buffer.concat([bytes.subarray(0, start), added, bytes.subarray(start + removed)])
    }, Buffer.from(body)),
  )

const withWrongValues = fc
  .tuple(correctTurn, fc.array(fc.tuple(fc.nat(), fc.nat(), json), { maxLength: 6 }))
  .map(([{ frames }, changes]) => {
    const changed = structuredClone(frames)
    const holders = []
    JSON.stringify(changed, (_key, value) => {
      if (value && typeof value === 'object' && value !== changed) holders.push(value)
      return value
    })
    for (const [holderAt, keyAt, value] of changes) {
      const holder = holders[holderAt % holders.length]
      const keys = Object.keys(holder)
      if (keys.length > 0) holder[keys[keyAt % keys.length]] = value
    }
    return Buffer.from(sse(changed))
  })

export const anyBody = fc.oneof(withDamagedBytes, withWrongValues, fc.uint8Array({ maxLength: 80 }))

export function cutAt(bytes, positions) {
  const ends = [...positions.map((at) => at % (bytes.length + 1)), bytes.length].sort(
    (a, b) => a - b,
  )
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end))
}
