import {
  answered,
  CORRECT_BODY,
  call,
  message,
  result,
  STREAM_HEADERS,
  sse,
} from '../../support/turns.ts'

const noReply = (reason, detail) => ({ head: null, chunks: [], close: { reason, detail } })
const reply = (status, headers = [], body = '') => ({ head: { status, headers }, body })
const streamWith = (changes) => ({
  head: { headers: Object.entries({ ...Object.fromEntries(STREAM_HEADERS), ...changes }) },
  body: CORRECT_BODY,
})
const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`
const custom = (value) => `data: {"type":"CUSTOM","name":"n","value":${value}}\n\n`
const withBytes = (...bytes) => {
  const [before, after] = CORRECT_BODY.split('Hello')
  return { body: Buffer.concat([Buffer.from(before), Buffer.from(bytes), Buffer.from(after)]) }
}
const manyFrames = sse(message('a1', 'a', 'b', 'c'), answered.at(-1))
const longAnswer = [
  ...message('a1', ...Array.from({ length: 199 }, (_, at) => `word${at} `)),
  answered.at(-1),
]
const toolCalls = ['a', 'b', 'c', 'd', 'e'].flatMap((id) => [
  ...call(id, 'find', ...'{"id":42}'),
  result(id),
])
const inPieces = (frames, size, pauseMs) => ({
  chunks: [],
  during: Array.from({ length: Math.ceil(frames.length / size) }, (_, at) => ({
    kind: 'chunk',
    t: 10 + at * pauseMs,
    text: sse(frames.slice(at * size, (at + 1) * size)),
  })),
})

export default {
  'url-refused': {
    triggers: {
      'a refused address': { ...noReply('url-refused', 'It is not https.'), says: 'not https' },
    },
    nearMisses: {
      'an address that does not answer': { ...noReply('unreachable'), also: ['unreachable'] },
    },
  },
  unreachable: {
    triggers: { 'no connection': { ...noReply('unreachable', 'Refused.'), says: 'Refused.' } },
    nearMisses: { 'Stop before any response': noReply('stopped') },
  },
  health: {
    triggers: {
      'an unavailable endpoint': { ...noReply('unavailable'), finding: { severity: 'error' } },
      'a degraded endpoint': {
        body: CORRECT_BODY,
        request: { degraded: 'It took 3 s.' },
        finding: { severity: 'warning' },
      },
    },
    nearMisses: { 'Turnscope quitting': noReply('abandoned') },
  },
  redirect: {
    triggers: {
      'a trailing slash': { ...reply(307, [['location', '/runs/']]), says: 'trailing slash' },
      'another host': { ...reply(301, [['location', 'https://a.example/x']]), says: 'a.example' },
    },
    nearMisses: { 'a Location header on a stream': streamWith({ location: '/runs/' }) },
  },
  'auth-rejected': {
    triggers: {
      401: { ...reply(401), request: { headers: [['X-Key', null]] }, says: 'X-Key' },
      403: { ...reply(403), says: 'no auth header' },
    },
    nearMisses: { 402: { ...reply(402), also: ['http-status'] } },
  },
  'http-status': {
    triggers: {
      422: { ...reply(422, [], '{"detail":[{"loc":["body","run_id"]}]}'), says: 'run_id' },
      'a 422 that echoes a long request before its second field': {
        ...reply(
          422,
          [],
          JSON.stringify({
            detail: ['thread_id', 'run_id'].map((name) => ({
              loc: ['body', name],
              msg: 'Field required',
              input: { input: 'long '.repeat(100) },
            })),
          }),
        ),
        says: '`body.run_id` (Field required)',
      },
      'a 201 with a faulty stream': reply(201, STREAM_HEADERS, 'data: {oops\n\n'),
    },
    nearMisses: { 401: { ...reply(401), also: ['auth-rejected'] } },
  },
  'content-type': {
    triggers: {
      JSON: { ...streamWith({ 'content-type': 'application/json' }), says: 'application/json' },
      none: { ...reply(200, [], CORRECT_BODY), says: 'missing' },
    },
    nearMisses: {
      'capitals and a charset': streamWith({ 'content-type': 'Text/Event-Stream; charset=UTF-8' }),
    },
  },
  'stream-headers': {
    triggers: {
      'neither header': {
        ...reply(200, STREAM_HEADERS.slice(0, 1), CORRECT_BODY),
        says: 'X-Accel',
      },
      'buffering left on': { ...streamWith({ 'x-accel-buffering': 'yes' }), says: '`yes`' },
    },
    nearMisses: {
      'no-store': streamWith({ 'cache-control': 'private, no-store' }),
      'nginx, which removes its header': reply(
        200,
        [...STREAM_HEADERS.slice(0, 2), ['server', 'nginx/1.22.1']],
        CORRECT_BODY,
      ),
    },
  },
  'stream-buffered': {
    triggers: {
      gzip: { ...streamWith({ 'content-encoding': 'gzip' }), says: 'gzip' },
      'a proxy that flushes a full buffer': {
        ...inPieces(longAnswer, 30, 1350),
        says: '7 bursts, about 1.35 s',
      },
      'a silence and then everything': { body: manyFrames, at: 3000, says: '3 s' },
    },
    nearMisses: {
      'a quick reply in one piece': { body: manyFrames, at: 300 },
      'a slow model': inPieces(longAnswer, 1, 250),
      'tool calls, each of which takes as long': inPieces([...toolCalls, ...answered], 12, 1350),
      'a breakpoint': { body: manyFrames, at: 9000, settings: { debugging: true } },
      'the identity encoding': streamWith({ 'content-encoding': 'identity' }),
    },
  },
  'not-utf8': {
    triggers: { 'Latin-1': withBytes(0x63, 0x61, 0x66, 0xe9) },
    nearMisses: {
      'a replacement character sent as such': {
        ...withBytes(0x61, 0xef, 0xbf, 0xbd),
        also: ['text-garbled'],
      },
    },
  },
  'too-large': {
    triggers: {
      'deep nesting': { body: custom(nested(256)), close: { reason: 'too-large' }, says: '256' },
      'a line that never ends': { body: `data: ${'x'.repeat(4.1 * 2 ** 20)}`, says: '4 MiB' },
    },
    nearMisses: {
      'the deepest nesting allowed': [custom(nested(255)), ...answered],
      'brackets in a string': [custom(`"${nested(300)}"`), ...answered],
    },
  },
}
