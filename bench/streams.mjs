import { randomUUID } from 'node:crypto'

/** @typedef {(count: number) => object[]} Stream */

const WORDS = 'The order was sent on Monday and it should reach you within three days.'.split(' ')

const JAPANESE = ['ご注文', 'は', '月曜日', 'に', '発送', 'されました', '。']

/** @param {number} index */
export function delta(index) {
  const word = `${WORDS[index % WORDS.length]}${index % 65 === 64 ? '\n\n' : ' '}`
  return { type: 'TEXT_MESSAGE_CONTENT', messageId: 'a1', delta: word }
}

export const OPENING = { type: 'TEXT_MESSAGE_START', messageId: 'a1', role: 'assistant' }
export const ENDING = [{ type: 'TEXT_MESSAGE_END', messageId: 'a1' }, { type: 'RUN_FINISHED' }]
const ANSWER = [OPENING, delta(0), ...ENDING]

/**
 * @param {number} count
 * @param {(index: number) => object | object[]} make
 */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat()

/** @type {Record<string, Stream>} */
export const STREAMS = {
  deltas: (count) => [OPENING, ...times(count, delta), ...ENDING],
  japanese: (count) => [
    OPENING,
    ...times(count, (index) => ({ ...delta(index), delta: JAPANESE[index % JAPANESE.length] })),
    ...ENDING,
  ],
  enveloped: (count) =>
    [OPENING, ...times(count, delta), ...ENDING].map((frame, index) => ({
      ...frame,
      event_id: `e${index}`,
      run_id: '918273645500771204',
      timestamp: 1_767_225_600_000 + index,
    })),
  'tool-calls': (count) => [
    ...times(count, (index) => [
      { type: 'TOOL_CALL_START', toolCallId: `t${index}`, toolCallName: 'look_up' },
      { type: 'TOOL_CALL_ARGS', toolCallId: `t${index}`, delta: `{"order":${index}}` },
      { type: 'TOOL_CALL_END', toolCallId: `t${index}` },
      { type: 'TOOL_CALL_RESULT', toolCallId: `t${index}`, content: '{"found":true}' },
    ]),
    ...ANSWER,
  ],
  // With the fields and the ids that frameworks send.
  'ag-ui-tool-calls': (count) => [
    ...times(count, (index) => {
      const toolCallId = `call_${String(index).padStart(24, 'x')}`
      const [parentMessageId, messageId] = [randomUUID(), randomUUID()]
      return [
        { type: 'TOOL_CALL_START', toolCallId, toolCallName: 'look_up', parentMessageId },
        { type: 'TOOL_CALL_ARGS', toolCallId, delta: `{"order":${index}}` },
        { type: 'TOOL_CALL_END', toolCallId },
        { type: 'TOOL_CALL_RESULT', toolCallId, messageId, content: '{"found":true}' },
      ]
    }),
    ...ANSWER,
  ],
  'state-patches': (count) => [
    { type: 'STATE_SNAPSHOT', snapshot: { todos: [] } },
    ...times(count, (index) => ({
      type: 'STATE_DELTA',
      delta: [{ op: 'add', path: '/todos/-', value: { content: `Task ${index}` } }],
    })),
    ...ANSWER,
  ],
  findings: (count) => [
    ...times(count, (index) => ({ ...delta(index), messageId: `never-started-${index}` })),
    ...ANSWER,
  ],
}

/** @param {object[]} frames */
export const onWire = (frames) =>
  frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join('')
