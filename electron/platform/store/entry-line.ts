import { chunkBytes, RECEIVED_BYTES } from '../../../shared/formats/chunk.ts'
import type { ChunkEntry, Entry } from '../../../shared/formats/entries.ts'

/** How JSON writes each byte of UTF-8: the length in the high half, two characters in the low. */
const ESCAPES = Uint32Array.from({ length: 256 }, (_, byte) => {
  const text = JSON.stringify(String.fromCharCode(byte)).slice(1, -1)
  return (text.length << 16) | (text.charCodeAt(1) << 8) | text.charCodeAt(0)
})
/** Twice as much as a socket gives in one read. */
const MAX_BYTES = 128 * 1024
const escaped = new DataView(new ArrayBuffer(2 * MAX_BYTES))
const CLOSING = Buffer.from('"}\n')

/**
 * The entry as JSON in UTF-8, with a newline. A received chunk is escaped from its bytes, which is
 * much faster than `JSON.stringify` followed by encoding the text again.
 */
export function entryLine(entry: Entry): Buffer {
  const received = entry.kind === 'chunk' && 'text' in entry && RECEIVED_BYTES in entry
  return (received && textChunkLine(entry)) || Buffer.from(`${JSON.stringify(entry)}\n`)
}

function textChunkLine(chunk: ChunkEntry): Buffer | null {
  const bytes = escapeBytes(chunkBytes(chunk))
  const { kind, turn, t } = chunk
  const opening = JSON.stringify({ kind, turn, t, text: '' }).slice(0, -'"}'.length)
  return bytes && Buffer.concat([Buffer.from(opening), bytes, CLOSING])
}

/** Valid until the next call. Null if there are too many bytes, or one needs a `\u` escape. */
function escapeBytes(bytes: Uint8Array): Uint8Array | null {
  if (bytes.length > MAX_BYTES) return null
  let end = 0
  for (let at = 0; at < bytes.length; at++) {
    const spelling = ESCAPES[bytes[at] as number] as number
    const length = spelling >> 16
    if (length > 2) return null
    // Always writing two bytes avoids a branch that the processor cannot predict.
    escaped.setUint16(end, spelling, true)
    end += length
  }
  return new Uint8Array(escaped.buffer, 0, end)
}
