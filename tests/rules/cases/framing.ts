import { answered, CORRECT_BODY, finished, message, sse } from '../../support/turns.ts'

const [start, content, end] = message('a1', 'Hello')
const each = (write) => answered.map((frame) => write(JSON.stringify(frame), frame)).join('')
const inPlaceOfContent = (frame, says) => ({ body: sse(start, frame, end, finished), says })
const envelope = { event_id: 'e', run_id: '918273645500771201', timestamp: 1 }
const enveloped = (changes) => answered.map((frame) => ({ ...frame, ...envelope, ...changes }))

export default {
  'frame-not-json': {
    triggers: {
      'Python dicts': {
        body: each((json) => `data: ${json.replaceAll('"', "'")}\n\n`),
        says: 'json.dumps',
        finding: { frame: 1, count: 4 },
      },
      NaN: {
        body: sse('data: {"type":"CUSTOM","name":"n","value":NaN}\n\n', answered),
        says: 'NaN',
      },
      'a doubled prefix': { body: each((json) => `data: data: ${json}\n\n`), says: 'second' },
      'JSON encoded twice': {
        body: each((json) => `data: ${JSON.stringify(json)}\n\n`),
        says: 'twice',
      },
      'pretty-printing': {
        body: each((_json, frame) => `data: ${JSON.stringify(frame, null, 2)}\n\n`),
        says: 'indent=',
      },
      'a literal \\n': { body: each((json) => `data: ${json}\\n\\n`), says: 'literal' },
      'a raw line break in a template': inPlaceOfContent(
        'data: {"type":"TEXT_MESSAGE_CONTENT","messageId":"a1","delta":"a\nb"}\n\n',
        'line break',
      ),
      'a JavaScript object': inPlaceOfContent('data: [object Object]\n\n', 'JSON.stringify'),
      'plain text': inPlaceOfContent('data: Hello\n\n', 'plain text'),
      '[DONE] as the only ending': [start, content, end, 'data: [DONE]\n\n'],
    },
    nearMisses: {
      'those slips inside a string': [...message('a1', "data: {'a': NaN}\\n"), finished],
    },
  },
  'frame-separator': {
    triggers: {
      'single line breaks': { body: `${each((json) => `data: ${json}\n`)}\n` },
      'single line breaks to the end': { body: each((json) => `data: ${json}\n`) },
      'a space on the blank line': { body: each((json) => `data: ${json}\n \n`) },
      'one object on several lines': inPlaceOfContent(
        `${JSON.stringify(content, null, 1).replace(/^/gm, 'data: ')}\n\n`,
      ),
    },
    nearMisses: { 'spare blank lines': { body: each((json) => `\ndata:${json}\r\n\r\n\n`) } },
  },
  'frame-prefix-missing': {
    triggers: {
      'JSON Lines': { body: each((json) => `${json}\n`), finding: { count: 4 } },
      'an indented prefix': { body: each((json) => `  data: ${json}\n\n`) },
    },
    nearMisses: { 'JSON in a comment': [': {"type":"ping"}\n\n', ...answered] },
  },
  'frame-unterminated': {
    triggers: {
      'no last blank line': { body: CORRECT_BODY.slice(0, -1) },
      'half a frame': { body: CORRECT_BODY.slice(0, -12), says: 'middle' },
    },
    nearMisses: {
      'Stop inside a frame': { body: CORRECT_BODY.slice(0, -12), close: { reason: 'stopped' } },
      'an unfinished heartbeat': { body: `${CORRECT_BODY}: ping` },
    },
  },
  'stray-line': {
    triggers: { 'a debug print': { body: sse('calling the model\n', answered), says: 'calling' } },
    nearMisses: { 'the other SSE fields': ['event: message\nid: 1\nretry: 5\n', ...answered] },
  },
  'frame-field': {
    triggers: {
      snake_case: {
        body: CORRECT_BODY.replaceAll('messageId', 'message_id'),
        says: 'by_alias=True',
      },
      'a type in PascalCase': [start, content, { ...end, type: 'TextMessageEnd' }, finished],
      'no type': inPlaceOfContent({ ...content, type: undefined }, '`type`'),
      'a delta that is no string': inPlaceOfContent({ ...content, delta: 5 }, 'string'),
      'an error without a message': [{ type: 'RUN_ERROR', code: 'x' }],
    },
    nearMisses: {
      'null in optional fields': [
        { ...start, role: null },
        content,
        end,
        { ...finished, outcome: null },
      ],
      'fields of its own': answered.map((frame) => ({ ...frame, message_id: 1, extra: {} })),
    },
  },
  'frame-ignored': {
    triggers: { 'a raw frame': { body: sse({ type: 'RAW', event: {} }, answered), says: '`RAW`' } },
    nearMisses: { 'a custom frame': [{ type: 'CUSTOM', name: 'RAW', value: {} }, ...answered] },
  },
  envelope: {
    triggers: {
      'no envelope': { body: CORRECT_BODY, finding: { severity: 'note', count: 4 } },
      "another run's id": { body: sse(enveloped({ run_id: '7' })), says: '"7"' },
    },
    nearMisses: { 'a timestamp of zero': enveloped({ timestamp: 0 }) },
  },
}
