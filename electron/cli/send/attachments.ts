import { basename } from 'node:path'
import type { StoredFile } from '../../../shared/api/types.ts'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import type { Thread } from '../../../shared/turn/turn.ts'
import { mimeOf } from '../../platform/mime.ts'
import type { FileStore } from '../../platform/store/file-store.ts'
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

/** A file that this thread has sent before keeps its id. */
export async function storeAttachment(
  file: LocalFile,
  thread: Thread,
  files: FileStore,
): Promise<StoredFile> {
  const { name, mime, bytes } = file
  for (const { id, sizeBytes } of thread.turns.flatMap(({ request }) => request.attachments)) {
    const stored = sizeBytes === bytes.length && (await files.read(id))
    if (stored && bytes.equals(stored)) return { id, name, mime, sizeBytes }
  }
  return files.add(file)
}
