import { createHash } from 'node:crypto'
import { quote } from '../../../shared/text.ts'
import { ApiError } from '../api-error.ts'

/** The id under which a thread is stored. It is also the name of its file. */
export const STORE_ID = /^(?:\d{1,40}|x[\da-f]{32})$/

/** A `threadId` may be any text, and a file's name may not. */
export function storeIdFor(threadId: string): string {
  if (STORE_ID.test(threadId)) return threadId
  return `x${createHash('sha256').update(threadId).digest('hex').slice(0, 32)}`
}

export function noSuchThread(id: string): ApiError {
  return new ApiError('missing', `There is no thread ${quote(id)}. It may have been deleted.`)
}
