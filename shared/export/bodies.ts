import { chunkBytes } from '../formats/chunk.ts'
import type { ChunkEntry, Entry } from '../formats/entries.ts'

export interface Body {
  bytes: Uint8Array
  /** Each chunk, with its own view of `bytes`. */
  chunks: Map<ChunkEntry, Uint8Array>
}

/** A fresh copy of each turn's response body, by the turn's number. */
export function bodiesOf(entries: readonly Entry[]): Map<number, Body> {
  const turns = new Map<number, Map<ChunkEntry, Uint8Array>>()
  for (const entry of entries) {
    if (entry.kind !== 'chunk') continue
    const chunks = turns.get(entry.turn) ?? new Map()
    turns.set(entry.turn, chunks.set(entry, chunkBytes(entry)))
  }
  return new Map([...turns].map(([turn, chunks]) => [turn, join(chunks)]))
}

function join(chunks: Body['chunks']): Body {
  let length = 0
  for (const part of chunks.values()) length += part.length
  const bytes = new Uint8Array(length)
  let at = 0
  for (const [chunk, part] of chunks) {
    bytes.set(part, at)
    chunks.set(chunk, bytes.subarray(at, at + part.length))
    at += part.length
  }
  return { bytes, chunks }
}
