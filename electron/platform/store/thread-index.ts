import { appendFileSync, statSync } from 'node:fs'
import type { ThreadSummary } from '../../../shared/api/types.ts'
import { isJsonObject, parseJson } from '../../../shared/json.ts'
import { linesOf, readSlice, replaceFile } from './disk.ts'

const VERSION = 1

export interface IndexRecord {
  summary: ThreadSummary
  /** Of the recording when the summary was made. With another size, it is out of date. */
  size: number
  /** The ids of its attachments. */
  files: string[]
}

/**
 * The summaries of all threads, so that listing them reads one file and folds none. It is only a
 * cache, whose last line for a thread counts: what is lost or cannot be written is made again.
 */
export class ThreadIndex {
  records = new Map<string, IndexRecord>()
  wasRead = false
  private inode = 0
  private offset = 0
  private lines = 0

  constructor(private readonly path: string) {}

  /** Reads what has been added. Returns the ids whose record is new, changed or gone. */
  refresh(): string[] {
    const before = new Map<string, IndexRecord | undefined>()
    this.wasRead = true
    try {
      const { ino, size } = statSync(this.path)
      if (ino !== this.inode || size < this.offset) {
        for (const [id, record] of this.records) before.set(id, record)
        this.restart(ino)
      }
      while (this.offset < size) {
        const { lines } = readSlice(this.path, this.offset)
        if (lines.length === 0) break
        this.offset += lines.length
        for (const record of linesOf(lines).flatMap(parseRecord)) {
          const { id } = record.summary
          if (!before.has(id)) before.set(id, this.records.get(id))
          this.records.set(id, record)
          this.lines++
        }
      }
    } catch {
      // There is no index yet.
    }
    return [...before]
      .filter(
        ([id, record]) =>
          !record || JSON.stringify(record) !== JSON.stringify(this.records.get(id)),
      )
      .map(([id]) => id)
  }

  put(record: IndexRecord): void {
    this.records.set(record.summary.id, record)
    bestEffort(() => appendFileSync(this.path, lineOf(record), { mode: 0o600 }))
  }

  /** Drops every other thread, and the lines that are out of date once they are many. */
  keepOnly(ids: ReadonlySet<string>): void {
    const gone = [...this.records.keys()].filter((id) => !ids.has(id))
    if (gone.length === 0 && this.lines < 2 * this.records.size + 100) return
    for (const id of gone) this.records.delete(id)
    bestEffort(() => replaceFile(this.path, [...this.records.values()].map(lineOf).join('')))
    // The system may give the new file the old one's inode.
    this.inode = 0
  }

  private restart(inode: number): void {
    this.records = new Map()
    this.inode = inode
    this.offset = 0
    this.lines = 0
  }
}

function lineOf(record: IndexRecord): string {
  return `${JSON.stringify({ version: VERSION, ...record })}\n`
}

function parseRecord(line: string): IndexRecord[] {
  const record = parseJson(line)
  if (!isJsonObject(record) || record.version !== VERSION) return []
  const { summary, size, files } = record
  const whole =
    isJsonObject(summary) && typeof summary.updatedAt === 'string' && Array.isArray(files)
  return whole ? [{ summary, size, files } as unknown as IndexRecord] : []
}

function bestEffort(write: () => void): void {
  try {
    write()
  } catch {
    // The recording's own write reports a full or read-only disk.
  }
}
