import type { ChunkEntry } from './entries.ts'

const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
const utf8 = new TextEncoder()

/** A live chunk keeps its bytes under this key, so that its text need not be encoded again. */
export const RECEIVED_BYTES = Symbol('received bytes')

export function chunkEntry(turn: number, t: number, bytes: Uint8Array): ChunkEntry {
  try {
    return { kind: 'chunk', turn, t, text: strictUtf8.decode(bytes) }
  } catch {
    return { kind: 'chunk', turn, t, base64: toBase64(bytes) }
  }
}

export function chunkBytes(chunk: ChunkEntry & { [RECEIVED_BYTES]?: Uint8Array }): Uint8Array {
  if (chunk[RECEIVED_BYTES]) return chunk[RECEIVED_BYTES]
  return 'text' in chunk ? utf8.encode(chunk.text) : fromBase64(chunk.base64)
}

/** One character for each byte, so that text indices equal byte offsets. */
export function toByteText(bytes: Uint8Array): string {
  let text = ''
  for (let at = 0; at < bytes.length; at += 8192) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 8192))
  }
  return text
}

export function fromByteText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at)
  return bytes
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(toByteText(bytes))
}

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  return fromByteText(atob(base64))
}
