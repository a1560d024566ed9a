import { InputError } from '../shared/input-error.ts'

/** A recording is read as one string, and no string is longer. */
export const MOST_RECORDING_BYTES = 500 * 1024 * 1024

/** Passes the source on, and throws `refusal` once it has given more than `most` bytes. */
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

/** Null as soon as the source has given more than `most` bytes. */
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
