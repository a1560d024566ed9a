import { basename } from 'node:path'
import { getMimeType, mimes } from 'hono/utils/mime'
import type { StoredFile } from '../../../shared/api/types.ts'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import type { ThreadView } from '../../../shared/turn/view.ts'
import type { Files } from '../../platform/api.ts'
import { readInput } from '../read-input.ts'

export interface LocalFile {
  name: string
  mime: string
  bytes: Buffer
}

const OFFICE = 'application/vnd.openxmlformats-officedocument'
const MIME_TYPES = {
  ...mimes,
  md: 'text/markdown',
  yaml: 'application/yaml',
  yml: 'application/yaml',
  docx: `${OFFICE}.wordprocessingml.document`,
  xlsx: `${OFFICE}.spreadsheetml.sheet`,
  pptx: `${OFFICE}.presentationml.presentation`,
}

export async function readAttachment(path: string): Promise<LocalFile> {
  const bytes = await readInput(path, SIZE_LIMITS.attachmentBytes)
  const mime = getMimeType(path.toLowerCase(), MIME_TYPES)?.split(';')[0]
  return { name: basename(path), mime: mime ?? 'application/octet-stream', bytes }
}

/** A file that this thread has sent before keeps its id. */
export async function storeAttachment(
  file: LocalFile,
  thread: ThreadView,
  files: Files,
): Promise<StoredFile> {
  const { name, mime, bytes } = file
  for (const { id, sizeBytes } of thread.turns.flatMap(({ request }) => request.attachments)) {
    const stored = sizeBytes === bytes.length && (await files.read(id))
    if (stored && bytes.equals(stored)) return { id, name, mime, sizeBytes }
  }
  return files.add(file)
}
