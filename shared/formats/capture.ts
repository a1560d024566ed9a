import { InputError } from '../input-error.ts'
import { quote } from '../text.ts'
import { chunkEntry } from './chunk.ts'
import { type Entry, type HeadEntry, RECORDING_VERSION } from './entries.ts'
import { opensRecording, type ParsedRecording, parseRecording } from './recording.ts'
import { NO_TIME, unknownRequest } from './unknown-request.ts'

export type CaptureSettings = Parameters<typeof unknownRequest>[0]

const CHUNK_BYTES = 64 * 1024
const utf8 = new TextDecoder()

/** Reads a recording, or makes one of a response that was captured with `curl -N` or `curl -i`. */
export function readCapture(bytes: Uint8Array, settings: CaptureSettings): ParsedRecording {
  const opening = utf8.decode(bytes.subarray(0, CHUNK_BYTES))
  if (opensRecording(opening)) {
    return judgedWith(parseRecording(utf8.decode(bytes)), settings)
  }

  const { head, body } = splitHead(bytes)
  if (!head) assertStream(opening)
  const entries: Entry[] = [unknownRequest(settings), ...(head ? [head] : [])]
  for (let at = 0; at < body.length; at += CHUNK_BYTES) {
    entries.push(chunkEntry(1, 0, body.subarray(at, at + CHUNK_BYTES)))
  }
  entries.push({ kind: 'close', turn: 1, t: 0, reason: 'ended' })
  const agent = { id: 'capture', name: 'Capture', url: '' }
  return {
    header: {
      format: 'turnscope-recording',
      version: RECORDING_VERSION,
      threadId: '',
      createdAt: NO_TIME,
      agent,
    },
    entries,
    notices: [],
  }
}

/** A recording keeps its own profile; the caller's overrides go on top of its own. */
function judgedWith(
  recording: ParsedRecording,
  { rules, production }: CaptureSettings,
): ParsedRecording {
  for (const entry of recording.entries) {
    if (entry.kind !== 'request') continue
    entry.settings.rules = { ...entry.settings.rules, ...rules }
    entry.settings.production ||= production
  }
  return recording
}

function splitHead(bytes: Uint8Array): { head: HeadEntry | null; body: Uint8Array } {
  // One character for each byte, so that an index into the text is one into the bytes.
  const text = Array.from(bytes.subarray(0, CHUNK_BYTES), (byte) => String.fromCharCode(byte)).join(
    '',
  )
  const match = /^(?:\xef\xbb\xbf)?\s*HTTP\/[\d.]+ (\d{3})([^\r\n]*)(.*?)(?:\r?\n\r?\n|$)/s.exec(
    text,
  )
  if (!match) return { head: null, body: bytes }

  const [whole, status = '', reason = '', lines = ''] = match
  const body = bytes.subarray(whole.length)
  // curl also prints an interim reply, and a proxy's reply to CONNECT.
  if (status.startsWith('1') || /connection established/i.test(reason)) return splitHead(body)
  const headers = [...lines.matchAll(/^([^:\s]+):(.*)/gm)].map(
    ([, name = '', value = '']): [string, string] => [name.toLowerCase(), value.trim()],
  )
  return { head: { kind: 'head', turn: 1, t: 0, status: Number(status), headers }, body }
}

function assertStream(opening: string): void {
  const lines = opening.split(/[\r\n]+/).filter((line) => line.trim() !== '')
  const [first] = lines
  if (first === undefined) throw new InputError('The input is empty: there is no stream to check.')
  if (opening.includes('\0')) {
    throw new InputError(
      'The input is not a stream: it is binary, compressed or UTF-16. Capture it as UTF-8, with `curl -N --compressed -o FILE`.',
    )
  }
  const isFrame = (line: string): boolean =>
    /^(?:data: ?\S|\s*[Dd]ata\b.{0,3}\{|\{.*"type": ?"[A-Z])/.test(line)
  if (lines.some(isFrame) || lines.every((line) => /^(?:event|id|retry|data)?:/.test(line))) return
  throw new InputError(
    `The input is not a stream: it has no \`data:\` line, and ${describe(first.trim())}.`,
  )
}

function describe(first: string): string {
  const start = `starts with ${quote(first)}`
  if (first.startsWith('<')) return `looks like an HTML page (it ${start})`
  if (/^[[{]/.test(first)) return `looks like a JSON document (it ${start})`
  return first.startsWith('curl:') ? `is an error message from curl (it ${start})` : start
}
