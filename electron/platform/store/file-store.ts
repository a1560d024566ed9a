import { rmSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { StoredFile } from '../../../shared/api/types.ts'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import { InputError } from '../../../shared/input-error.ts'
import { formatBytes, quote } from '../../../shared/text.ts'
import { newId } from '../ids.ts'
import { replaceFile } from './disk.ts'

export function tooLargeToAttach(name: string): InputError {
  return new InputError(
    `${quote(name)} is larger than ${formatBytes(SIZE_LIMITS.attachmentBytes)}, Turnscope's own limit for an attachment.`,
  )
}

/** The bytes of attachments. A name and a type belong to the turn that sends them. */
export class FileStore {
  constructor(private readonly folder: string) {}

  async add({
    name,
    mime,
    bytes,
  }: {
    name: string
    mime: string
    bytes: Uint8Array
  }): Promise<StoredFile> {
    if (bytes.length > SIZE_LIMITS.attachmentBytes) throw tooLargeToAttach(name)
    const id = newId()
    replaceFile(join(this.folder, id), bytes)
    return { id, name, mime, sizeBytes: bytes.length }
  }

  /** Null for a file that this data folder does not hold. */
  async read(id: string): Promise<Uint8Array | null> {
    const file = this.find(id)
    return file && readFile(file.path)
  }

  /** An id may come from a stranger's recording, so it is never taken for a path. */
  find(id: string): { path: string; size: number } | null {
    if (!/^\d{18}$/.test(id)) return null
    const path = join(this.folder, id)
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats ? { path, size: stats.size } : null
  }

  remove(id: string): void {
    const file = this.find(id)
    if (file) rmSync(file.path, { force: true })
  }
}
