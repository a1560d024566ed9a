import { createHash } from 'node:crypto'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { quote } from '../../../shared/text.ts'
import { ApiError } from '../api-error.ts'

const ID = /^(?:\d{1,40}|x[\da-f]{32})$/
const EXTENSION = '.jsonl'

/** A `threadId` may be any text, and a file's name may not. */
export function storeIdFor(threadId: string): string {
  if (ID.test(threadId)) return threadId
  return `x${createHash('sha256').update(threadId).digest('hex').slice(0, 32)}`
}

export function noSuchThread(id: string): ApiError {
  return new ApiError('missing', `There is no thread ${quote(id)}. It may have been deleted.`)
}

/** The folder of recordings, each named by its id. */
export class ThreadFolder {
  constructor(private readonly folder: string) {}

  /** An id comes from a caller, and must never pick a path of its own. */
  pathOf(id: string): string {
    if (!ID.test(id)) throw noSuchThread(id)
    return join(this.folder, id + EXTENSION)
  }

  has(id: string): boolean {
    return existsSync(this.pathOf(id))
  }

  sizeOf(id: string): number | null {
    return statSync(this.pathOf(id), { throwIfNoEntry: false })?.size ?? null
  }

  ids(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : []
    return names
      .filter((name) => name.endsWith(EXTENSION))
      .map((name) => name.slice(0, -EXTENSION.length))
      .filter((id) => ID.test(id))
  }
}
