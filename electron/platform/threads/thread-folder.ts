import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { RECORDING_VERSION } from '../../../shared/formats/entries.ts'
import { type Recording, serializeRecording } from '../../../shared/formats/recording.ts'
import { quote } from '../../../shared/text.ts'
import { ApiError } from '../api-error.ts'
import { replaceFile } from '../store/disk.ts'
import type { Target } from '../target.ts'
import { withoutCredentials } from '../user-input.ts'

/** The id under which a thread is stored. It is also the name of its file. */
const STORE_ID = /^(?:\d{1,40}|x[\da-f]{32})$/

/** A `threadId` may be any text, so it is hashed unless it is safe as a file name. */
export function storeIdFor(threadId: string): string {
  if (STORE_ID.test(threadId)) return threadId
  return `x${createHash('sha256').update(threadId).digest('hex').slice(0, 32)}`
}

export function noSuchThread(id: string): ApiError {
  return new ApiError('missing', `There is no thread ${quote(id)}. It may have been deleted.`)
}

/** The recordings in a data folder, one file for each thread. */
export class ThreadFolder {
  constructor(private readonly folder: string) {}

  /** An id comes from a caller, and must not be able to select another path. */
  pathOf(id: string): string {
    if (!STORE_ID.test(id)) throw noSuchThread(id)
    return join(this.folder, `${id}.jsonl`)
  }

  has(id: string): boolean {
    return existsSync(this.pathOf(id))
  }

  ids(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : []
    return names.map((name) => basename(name, '.jsonl')).filter((id) => STORE_ID.test(id))
  }

  /** Does nothing if the thread exists. */
  add(id: string, recording: Recording): void {
    if (!this.has(id)) replaceFile(this.pathOf(id), serializeRecording(recording))
  }
}

export function emptyRecording(threadId: string, { id, settings }: Target): Recording {
  const agent = { id, name: settings.name, url: withoutCredentials(settings.url) }
  const createdAt = new Date().toISOString()
  const format = 'turnscope-recording'
  return { header: { format, version: RECORDING_VERSION, threadId, createdAt, agent }, entries: [] }
}
