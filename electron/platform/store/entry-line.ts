import { chunkBytes, RECEIVED_BYTES } from '../../../shared/formats/chunk.ts'
import type { ChunkEntry, Entry } from '../../../shared/formats/entries.ts'

/** How JSON writes each byte of a UTF-8 string. */
const SPELLINGS = Array.from({ length: 256 }, (_, byte) =>
  JSON.stringify(String.fromCharCode(byte)).slice(1, -1),
)
const LENGTHS = Uint8Array.from(SPELLINGS, ({ length }) => length)
const FIRST_TWO = Uint16Array.from(
  SPELLINGS,
  (text) => (text.charCodeAt(0) << 8) | text.charCodeAt(1),
)

/**
 * The entry as JSON in UTF-8, with a newline. A received chunk is escaped from its bytes, which is
 * two to five times as fast as `JSON.stringify` and encoding its text again.
 */
export function entryLine(entry: Entry): Buffer {
  const received = entry.kind === 'chunk' && 'text' in entry && RECEIVED_BYTES in entry
  return (received && textChunkLine(entry)) || Buffer.from(`${JSON.stringify(entry)}\n`)
}

function textChunkLine(chunk: ChunkEntry): Buffer | null {
  const bytes = chunkBytes(chunk)
  const { kind, turn, t } = chunk
  const opening = JSON.stringify({ kind, turn, t, text: '' }).slice(0, -'"}'.length)
  const line = Buffer.allocUnsafe(opening.length + 2 * bytes.length + '"}\n'.length)
  const end = writeEscaped(bytes, line, line.write(opening))
  return end === null ? null : line.subarray(0, end + line.write('"}\n', end))
}

/** Returns the end, or null if a byte needs a `\u` escape. */
function writeEscaped(bytes: Uint8Array, target: Buffer, start: number): number | null {
  const view = new DataView(target.buffer, target.byteOffset)
  let end = start
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number
    const length = LENGTHS[byte] as number
    if (length > 2) return null
    // Always writing two bytes avoids a branch that the processor cannot predict.
    view.setUint16(end, FIRST_TWO[byte] as number)
    end += length
  }
  return end
}
