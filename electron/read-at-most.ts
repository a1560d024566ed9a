import { InputError } from '../shared/input-error.ts'

/** A recording is read as one string, and V8's longest string is about this size. */
export const MOST_RECORDING_BYTES = 500 * 1024 * 1024

/** Yields the source's bytes, and throws `refusal` once they exceed `most`. */
export async function* atMost(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  most: number,
  refusal: string,
): AsyncGenerator<Uint8Array> {
  let length = 0
  for await (const piece of source) {
    length += piece.length
    if (length > most) throw new InputError(refusal)
    yield piece
  }
}

/** Resolves with null as soon as the source exceeds `most` bytes. */
export async function readAtMost(
  source: AsyncIterable<Uint8Array>,
  most: number,
): Promise<Buffer | null> {
  const pieces: Uint8Array[] = []
  let length = 0
  for await (const piece of source) {
    length += piece.length
    if (length > most) return null
    pieces.push(piece)
  }
  return Buffer.concat(pieces)
}
