import { createReadStream } from 'node:fs'
import { Readable } from 'node:stream'
import { temporaryFile } from '../platform/store/temporary-file.ts'
import type { JsonReply } from './body.ts'

/** Sent as fast as the caller reads, so the file is never in memory. */
export function fileReply(path: string, type: string, onClose = (): void => {}): Response {
  const file = createReadStream(path).once('close', onClose)
  // In bytes. The default counts chunks, and would read ahead 65,536 of them.
  const strategy = new ByteLengthQueuingStrategy({ highWaterMark: file.readableHighWaterMark })
  return new Response(Readable.toWeb(file, { strategy }), { headers: { 'content-type': type } })
}

/** `write` has finished before the reply begins, so its failure still gets an error status. */
export async function temporaryJsonReply<Value>(
  write: (path: string) => Promise<unknown>,
): Promise<JsonReply<Value>> {
  const { path, remove } = temporaryFile()
  try {
    await write(path)
  } catch (error) {
    await remove()
    throw error
  }
  const cleanUp = (): void => void remove().catch(() => {})
  return fileReply(path, 'application/json', cleanUp) as JsonReply<Value>
}
