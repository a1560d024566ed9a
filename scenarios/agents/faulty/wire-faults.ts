import { gzipSync } from 'node:zlib'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import { finished } from '../eos/frames.ts'
import { STREAM_HEADERS, sleep, withHeartbeats } from '../eos/wire.ts'
import { answer, content, end, type Fault, message, sending, start } from './fault.ts'

export const RESPONSE_FAULTS: Fault[] = [
  {
    rule: 'redirect',
    label: 'Redirect to a trailing slash',
    reply: () => new Response(null, { status: 307, headers: { Location: '/runs/' } }),
  },
  {
    rule: 'auth-rejected',
    label: 'Answer 401',
    reply: () => Response.json({ detail: 'Invalid token' }, { status: 401 }),
  },
  {
    rule: 'http-status',
    label: 'Answer 422',
    reply() {
      const detail = [{ type: 'missing', loc: ['body', 'thread_id'], msg: 'Field required' }]
      return Response.json({ detail }, { status: 422 })
    },
  },
  {
    rule: 'content-type',
    label: 'Answer with JSON, not a stream',
    reply: () => Response.json({ answer: 'This is not an event stream.' }),
  },
  {
    rule: 'stream-headers',
    label: 'Leave out the no-buffering headers',
    headers: { 'Content-Type': 'text/event-stream' },
    play: ({ frames }) => frames.send(...answer('A proxy may delay this answer.')),
  },
  {
    rule: 'stream-buffered',
    label: 'Compress the stream',
    headers: { ...STREAM_HEADERS, 'Content-Encoding': 'gzip' },
    play({ frames, wire }) {
      const lines = answer('This came through gzip.').map(
        (frame) => `data: ${frames.serialize(frame)}\n\n`,
      )
      wire.write(gzipSync(lines.join('')))
    },
  },
]

/** Passes the frame with the second half of the message through `corrupt`. */
function corrupting(
  rule: string,
  label: string,
  corrupt: (json: string) => string | Buffer,
): Fault {
  return {
    rule,
    label,
    play({ frames, wire }) {
      frames.send(start(), content('The first half of this answer is fine, '))
      wire.write(corrupt(frames.serialize(content('and the second is at the café.'))))
      frames.send(end(), finished())
    },
  }
}

export const FRAMING_FAULTS: Fault[] = [
  corrupting(
    'frame-not-json',
    'Print a Python dict',
    (json) => `data: ${json.replaceAll('"', "'")}\n\n`,
  ),
  corrupting('frame-separator', 'End a frame with one newline', (json) => `data: ${json}\n`),
  corrupting('frame-prefix-missing', 'Leave out the data: prefix', (json) => `${json}\n\n`),
  corrupting('stray-line', 'Print a debug line', (json) => `DEBUG model called\ndata: ${json}\n\n`),
  corrupting('not-utf8', 'Send Latin-1', (json) => Buffer.from(`data: ${json}\n\n`, 'latin1')),
  corrupting(
    'frame-field',
    'Spell a field in snake_case',
    (json) => `data: ${json.replace('messageId', 'message_id')}\n\n`,
  ),
  corrupting(
    'envelope',
    'Leave out run_id',
    (json) => `data: ${json.replace(/,"run_id":"[^"]*"/, '')}\n\n`,
  ),
  {
    rule: 'frame-unterminated',
    label: 'Leave out the last blank line',
    play({ frames, wire }) {
      frames.send(...message('The frame after this one never ends.'))
      wire.write(`data: ${frames.serialize(finished())}`)
    },
  },
  sending(
    'frame-ignored',
    'Send a chunk frame',
    { type: 'TEXT_MESSAGE_CHUNK', messageId: 'a0', delta: 'Nobody sees this.' },
    answer('The frame before this message is lost on the platform.'),
  ),
  {
    rule: 'too-large',
    label: 'Send a frame of over 4 MiB',
    play: ({ frames }) => frames.send(...answer('x'.repeat(SIZE_LIMITS.frameBytes + 1))),
  },
]

/** Each silence is just past its default limit. */
function silence(rule: string, label: string, seconds: number): Fault {
  return {
    rule,
    label: `${label} (${seconds} s)`,
    async play({ frames, wire }) {
      frames.send(start(), content(`I will be silent for ${seconds} seconds.`))
      await sleep(seconds * 1000, wire.signal)
      frames.send(content(' Here I am again.'), end(), finished())
    },
  }
}

export const TIME_FAULTS: Fault[] = [
  {
    rule: 'first-frame-late',
    label: 'Send only heartbeats at first (12 s)',
    async play({ frames, wire }) {
      await withHeartbeats(wire, () => sleep(12_000, wire.signal))
      frames.send(...answer('This answer is late.'))
    },
  },
  silence('heartbeat-gap', 'Work without heartbeats', 17),
  silence('idle-timeout', 'Stay silent until the turn fails', 32),
  {
    rule: 'run-timeout',
    label: 'Never finish (lower the run limit)',
    async play({ frames, wire }) {
      frames.say('I will send heartbeats until the run limit ends this turn.')
      await withHeartbeats(wire, () => sleep(31 * 60_000, wire.signal))
      frames.send(finished())
    },
  },
  {
    rule: 'stream-not-closed',
    label: 'Keep the stream open after the end',
    async play({ frames, wire }) {
      frames.send(...answer('I am done, but the connection stays open.'))
      await sleep(60_000, wire.signal)
    },
  },
]
