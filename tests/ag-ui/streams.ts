import fc from 'fast-check'
import { runFinished, runStarted, toolResult } from '../support/ag-ui.ts'
import { call, message } from '../support/turns.ts'

// Correct AG-UI streams, and slips to put into them.

const text = fc.constantFrom('Hi', ' there', '', '\n', '発送済み', 'Đơn 📦')
const pieces = fc.array(text, { maxLength: 3 })
const json = fc.constantFrom(1, 'a', null, [1, 2], { b: { c: true } })
const extras = fc.record(
  {
    timestamp: fc.nat(),
    metadata: fc.record({ a: json, b: json }, { requiredKeys: [] }),
    rawEvent: fc.constant({ p: 1 }),
  },
  { requiredKeys: [] },
)

const chunks = (type, first, deltas) => [
  { type, ...first },
  ...deltas.map((delta) => ({ type, delta })),
]
const reasoning = (id, deltas) =>
  message(id, ...deltas).map(({ type, role, ...rest }) => ({
    ...rest,
    type: type.replace('TEXT', 'REASONING'),
    ...(role && { role: 'reasoning' }),
  }))
const inSpan = (messageId, frames) => [
  { type: 'REASONING_START', messageId },
  ...frames,
  { type: 'REASONING_END', messageId },
]
const zip = (a, b) => [
  ...a.flatMap((frame, index) => [frame, ...b.slice(index, index + 1)]),
  ...b.slice(a.length),
]
const withParent = ([start, ...rest], parentMessageId) => [{ ...start, parentMessageId }, ...rest]

/** Each makes the frames of one item from an id of its own, some deltas and a value. */
const ITEMS = [
  (id, deltas) => message(id, ...deltas),
  (id, deltas) => [...message(id, ...deltas), ...message(id, 'again')],
  (id, deltas) => chunks('TEXT_MESSAGE_CHUNK', { messageId: id, name: 'Ann' }, deltas),
  (id, deltas) => inSpan(id, reasoning(id, deltas)),
  (id, deltas) => [
    ...chunks('REASONING_MESSAGE_CHUNK', { messageId: id }, deltas),
    { type: 'REASONING_ENCRYPTED_VALUE', subtype: 'message', entityId: id, encryptedValue: 'x' },
  ],
  (id) => call(id, 'pick', '{}'),
  (id, deltas) => [
    ...zip(message(id, ...deltas), withParent(call(`${id}c`, 'find', '{"a"', ':1}'), id)),
    toolResult(`${id}c`),
  ],
  (id, deltas) => [
    ...zip(withParent(call(`${id}c`, 'a', '{}'), id), withParent(call(`${id}d`, 'b'), id)),
    ...message(`${id}m`, ...deltas),
    toolResult(`${id}d`, [{ type: 'image', source: { type: 'url', value: 'https://a.example/' } }]),
    toolResult(`${id}c`),
  ],
  (id) => [
    ...chunks('TOOL_CALL_CHUNK', { toolCallId: id, toolCallName: 'find' }, ['{', '}']),
    toolResult(id),
  ],
  (id, deltas) => [
    { type: 'STEP_STARTED', stepName: 'plan' },
    ...message(id, ...deltas),
    { type: 'STEP_FINISHED', stepName: 'plan' },
  ],
  (id, _deltas, value) => [{ type: 'STATE_SNAPSHOT', snapshot: { [id]: value } }],
  (id, _deltas, value) => [
    {
      type: 'STATE_DELTA',
      delta: [
        { op: 'add', path: `/${id}`, value: [value] },
        { op: 'copy', from: `/${id}/0`, path: `/${id}/-` },
        { op: 'move', from: `/${id}/0`, path: '/last' },
      ],
    },
  ],
  (messageId, _deltas, value) => [
    { type: 'ACTIVITY_SNAPSHOT', messageId, activityType: 'a', content: { n: 0 } },
    {
      type: 'ACTIVITY_DELTA',
      messageId,
      activityType: 'a',
      patch: [{ op: 'replace', path: '/n', value }],
    },
  ],
  (_id, _deltas, value) => [
    { type: 'CUSTOM', name: 'x.y', value },
    { type: 'RAW', event: value },
  ],
]

export const USER_MESSAGE = { id: 'u1', role: 'user', content: 'Hello' }

const item = fc.tuple(fc.constantFrom(...ITEMS), pieces, json)
const build = ([make, deltas, value], id) => make(id, deltas, value)

const inSubagent = (subagentRunId, frames, fails) => [
  { type: 'SUBAGENT_STARTED', subagentRunId, name: 'research' },
  ...frames.map((frame) => ({ ...frame, subagentRunId })),
  fails
    ? { type: 'SUBAGENT_ERROR', subagentRunId, message: 'No.' }
    : { type: 'SUBAGENT_FINISHED', subagentRunId },
]

const snapshot = (id, deltas) => [
  ...message(id, ...deltas),
  {
    type: 'MESSAGES_SNAPSHOT',
    messages: [
      USER_MESSAGE,
      {
        id: `${id}n`,
        role: 'assistant',
        toolCalls: [{ id: `${id}c`, type: 'function', function: { name: 'a', arguments: '{}' } }],
      },
      { id: `${id}r`, role: 'tool', toolCallId: `${id}c`, content: 'ok' },
      { id, role: 'assistant', content: 'Restated' },
    ],
  },
]

const part = fc.oneof(
  { weight: 6, arbitrary: item.map((one) => (id) => build(one, id)) },
  { weight: 1, arbitrary: pieces.map((deltas) => (id) => snapshot(id, deltas)) },
  {
    weight: 2,
    arbitrary: fc.tuple(item, item).map(
      ([a, b]) =>
        (id) =>
          zip(
            inSubagent(`${id}s`, build(a, `${id}a`), false),
            inSubagent(`${id}t`, build(b, `${id}b`), true),
          ),
    ),
  },
)

const failed = { type: 'RUN_ERROR', message: 'No model.' }
const ending = fc.constantFrom(
  [runFinished()],
  [runFinished({ type: 'success' })],
  [runFinished({ type: 'cancelled' })],
  [
    runFinished({
      type: 'interrupt',
      interrupts: ['i1', 'i2'].map((id) => ({ id, reason: 'input' })),
    }),
  ],
  [failed],
  [runFinished(), failed],
)

export const correctStream = fc
  .tuple(
    fc.array(fc.tuple(fc.array(part, { maxLength: 5 }), ending), { minLength: 1, maxLength: 2 }),
    fc.array(extras, { minLength: 1, maxLength: 5 }),
  )
  .map(([runs, extra]) =>
    runs
      .flatMap(([parts, end], run) => [
        runStarted,
        ...parts.flatMap((make, at) => make(`r${run}p${at}`)),
        ...end,
      ])
      .map((frame, index) => ({ ...extra[index % extra.length], ...frame })),
  )

const FIELDS = [
  'subagentRunId',
  'messageId',
  'toolCallId',
  'parentMessageId',
  'role',
  'name',
  'delta',
  'outcome',
  'timestamp',
  'mine',
]
const VALUES = [
  null,
  7,
  1.5,
  '',
  'user',
  'r0p0',
  'r0p0s',
  'r0p1c',
  {},
  [],
  { type: 'other' },
  [{ op: 'add' }],
  true,
]
const TYPES = [
  'RUN_STARTED',
  'TEXT_MESSAGE_CHUNK',
  'TEXT_MESSAGE_END',
  'TOOL_CALL_CHUNK',
  'REASONING_END',
  'THINKING_END',
  'NEW',
]

const pick = (list, number) => list[number % list.length]
const edit = (change) => (frames, at, a, b) => frames.with(at, change(frames[at], a, b))
const keyOf = (frame, number) => pick(Object.keys(frame), number)

const SLIPS = [
  (frames, at) => frames.toSpliced(at, 1),
  (frames, at) => frames.slice(0, at),
  (frames, at, to) => frames.toSpliced(to % (frames.length + 1), 0, frames[at]),
  (frames, at, to) => frames.toSpliced(at, 1).toSpliced(to % frames.length, 0, frames[at]),
  edit((frame, a) => ({ ...frame, [keyOf(frame, a)]: undefined })),
  edit((frame, a, b) => ({ ...frame, [keyOf(frame, a)]: pick(VALUES, b) })),
  edit((frame, a, b) => ({ ...frame, [pick(FIELDS, a)]: pick(VALUES, b) })),
  edit((frame, a) => ({ ...frame, type: pick(TYPES, a) })),
  edit((frame) => JSON.parse(JSON.stringify(frame).replace(/Id":/, '_id":'))),
]

const number = fc.noBias(fc.nat(9999))
const slip = fc.tuple(fc.constantFrom(...SLIPS), number, number, number)

export const mutatedStream = fc
  .tuple(correctStream, fc.array(slip, { minLength: 1, maxLength: 2 }))
  .map(([stream, slips]) =>
    slips.reduce(
      (frames, [apply, at, a, b]) =>
        frames.length ? apply(frames, at % frames.length, a, b) : frames,
      stream,
    ),
  )
