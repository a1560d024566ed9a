import { statSync } from 'node:fs'
import type { ThreadSummary } from '../../../shared/api/types.ts'
import { messageOf } from '../../../shared/input-error.ts'
import type { Conversation } from '../conversation/conversation.ts'
import type { ThreadServices } from '../conversation/types.ts'
import { singleFlight } from '../tasks.ts'
import { runInWorker } from '../worker/run-in-worker.ts'
import type { ThreadFolder } from './thread-folder.ts'
import { type IndexRecord, recordOf, type ThreadIndex } from './thread-index.ts'

/** A shorter recording is folded in less time than a worker takes to start. */
const LONG_RECORDING_BYTES = 256 * 1024

interface ThreadLoader {
  isLoaded(id: string): boolean
  load(id: string): Promise<Conversation>
  /** Called when another process has deleted the thread. */
  removed(id: string): void
}

/** Keeps the summary of each thread up to date, and publishes every change to one. */
export class ThreadList {
  /** Why each unreadable recording is left out of the list. */
  readonly unreadable = new Map<string, string>()
  private readonly summarising = new Map<string, Promise<IndexRecord>>()

  constructor(
    private readonly index: ThreadIndex,
    private readonly folder: ThreadFolder,
    private readonly loader: ThreadLoader,
    private readonly services: ThreadServices,
  ) {}

  /** Newest first. Also deletes old attachments that no thread has sent. */
  async all(): Promise<ThreadSummary[]> {
    this.readIndex()
    const ids = this.folder.ids()
    this.index.keepOnly(new Set(ids))
    const locked = this.services.locks.taken()
    const summaries: ThreadSummary[] = []
    this.unreadable.clear()
    for (const id of ids) {
      try {
        summaries.push(await this.summaryOf(id, locked))
      } catch (error) {
        if (this.folder.has(id)) this.unreadable.set(id, messageOf(error))
      }
    }
    // An unreadable thread may have sent any file.
    if (this.unreadable.size === 0) this.services.files.removeUnsent(this.index.sentFiles())
    return summaries.sort((a, b) => (a.updatedAt < b.updatedAt ? 1 : -1))
  }

  /** Publishes the changes by other processes, and closes the turns of processes that died. */
  async pollChanges(): Promise<void> {
    this.readIndex()
    const running = [...this.index.records.values()].filter(({ summary }) => summary.running)
    for (const { summary } of running) await this.summaryOf(summary.id).catch(() => {})
  }

  /** Folds the recording only if the index is out of date. */
  async summaryOf(id: string, locked = this.services.locks.taken()): Promise<ThreadSummary> {
    const { folder, loader } = this
    const path = folder.pathOf(id)
    const record = this.index.records.get(id)
    const size = statSync(path, { throwIfNoEntry: false })?.size
    const current = record && (locked.has(id) || (!record.summary.running && record.size === size))
    if (current) return record.summary
    if (size !== undefined && size > LONG_RECORDING_BYTES && !loader.isLoaded(id)) {
      const fresh = await singleFlight(this.summarising, id, () =>
        runInWorker('summarise', [id, path, size], this.services.closing),
      )
      // An open turn may have to be closed, and a loaded thread may have new entries.
      if (!fresh.summary.running && !loader.isLoaded(id) && folder.has(id)) return this.store(fresh)
    }
    return this.update(await loader.load(id))
  }

  update({ id, log }: Conversation): ThreadSummary {
    return this.store(recordOf(id, log.fold, log.file.offset))
  }

  /** Reads what other processes have written to the index. */
  readIndex(): void {
    for (const id of this.index.refresh()) {
      const thread = this.index.records.get(id)?.summary
      if (thread) this.services.publish({ event: 'thread', thread })
      else if (!this.folder.has(id)) this.loader.removed(id)
    }
  }

  private store(record: IndexRecord): ThreadSummary {
    const thread = record.summary
    if (this.index.update(record)) this.services.publish({ event: 'thread', thread })
    return thread
  }
}
