import { basename } from 'node:path'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import { mimeOf } from '../../platform/mime.ts'
import { readInput } from '../../read-input.ts'

export interface LocalFile {
  name: string
  mime: string
  bytes: Buffer
}

export async function readAttachment(path: string): Promise<LocalFile> {
  const bytes = await readInput(path, SIZE_LIMITS.attachmentBytes)
  return { name: basename(path), mime: mimeOf(path), bytes }
}
