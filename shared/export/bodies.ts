import { chunkBytes, chunkEntry, fromBase64, toBase64 } from '../formats/chunk.ts'
import type { ChunkEntry, Entry } from '../formats/entries.ts'
import type { ModelChunkEntry } from '../formats/model-entries.ts'

/** A part of a response body: the agent's, or the model's. */
export type BodyChunk = ChunkEntry | ModelChunkEntry
export type BodyKey = number | string

const encoder = new TextEncoder()
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

export const isChunk = (entry: Entry): entry is BodyChunk =>
  entry.kind === 'chunk' || entry.kind === 'model-chunk'

/** Identifies the response body of a turn or, with `call`, of one of its model calls. */
export const bodyKey = ({ turn, call }: { turn: number; call?: number }): BodyKey =>
  call === undefined ? turn : `${turn} ${call}`

export function bytesOf(chunk: BodyChunk): Uint8Array {
  if (chunk.kind === 'chunk') return chunkBytes(chunk)
  return chunk.base64 ? fromBase64(chunk.base64) : encoder.encode(chunk.text)
}

export function withBytes(chunk: BodyChunk, bytes: Uint8Array): BodyChunk {
  if (chunk.kind === 'chunk') return chunkEntry(chunk.turn, chunk.t, bytes)
  return chunk.base64
    ? { ...chunk, base64: toBase64(bytes) }
    : { ...chunk, text: decoder.decode(bytes) }
}

/** A fresh copy of each response body. */
export function bodiesOf(entries: Iterable<Entry>): Map<BodyKey, Uint8Array> {
  // Measured first, since a buffer that grows would take twice the memory.
  const lengths = new Map<BodyKey, number>()
  for (const entry of entries) {
    if (!isChunk(entry)) continue
    const key = bodyKey(entry)
    lengths.set(key, (lengths.get(key) ?? 0) + bytesOf(entry).length)
  }
  const bodies = new Map([...lengths].map(([key, length]) => [key, new Uint8Array(length)]))
  const next = bodyCursor(bodies)
  for (const entry of entries) {
    if (!isChunk(entry)) continue
    const bytes = bytesOf(entry)
    next(bodyKey(entry), bytes.length).set(bytes)
  }
  return bodies
}

/** Each call gives a view of the next bytes of a body. */
export function bodyCursor(
  bodies: ReadonlyMap<BodyKey, Uint8Array>,
): (key: BodyKey, length: number) => Uint8Array {
  const offsets = new Map<BodyKey, number>()
  return (key, length) => {
    const start = offsets.get(key) ?? 0
    offsets.set(key, start + length)
    return bodies.get(key)?.subarray(start, start + length) ?? new Uint8Array()
  }
}

/** All entries except the chunks, which are most of a long log. */
export function withoutChunks(entries: Iterable<Entry>): Entry[] {
  const rest: Entry[] = []
  for (const entry of entries) if (!isChunk(entry)) rest.push(entry)
  return rest
}
