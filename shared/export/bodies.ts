import { chunkBytes } from '../formats/chunk.ts'
import type { Entry } from '../formats/entries.ts'

/** A fresh copy of each turn's response body, by the turn's number. */
export function bodiesOf(entries: Iterable<Entry>): Map<number, Uint8Array> {
  // Measured first, since a buffer that grows would take twice the memory.
  const lengths = new Map<number, number>()
  for (const entry of entries) {
    if (entry.kind !== 'chunk') continue
    lengths.set(entry.turn, (lengths.get(entry.turn) ?? 0) + chunkBytes(entry).length)
  }
  const bodies = new Map([...lengths].map(([turn, length]) => [turn, new Uint8Array(length)]))
  const next = bodyCursor(bodies)
  for (const entry of entries) {
    if (entry.kind !== 'chunk') continue
    const bytes = chunkBytes(entry)
    next(entry.turn, bytes.length).set(bytes)
  }
  return bodies
}

/** Each call gives a view of the next bytes of a turn's body. */
export function bodyCursor(
  bodies: ReadonlyMap<number, Uint8Array>,
): (turn: number, length: number) => Uint8Array {
  const offsets = new Map<number, number>()
  return (turn, length) => {
    const start = offsets.get(turn) ?? 0
    offsets.set(turn, start + length)
    return bodies.get(turn)?.subarray(start, start + length) ?? new Uint8Array()
  }
}

/** All entries but the chunks, which are nearly all of a long log. */
export function withoutChunks(entries: Iterable<Entry>): Entry[] {
  const rest: Entry[] = []
  for (const entry of entries) if (entry.kind !== 'chunk') rest.push(entry)
  return rest
}
