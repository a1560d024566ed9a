import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import type { AppEvent, ThreadSummary } from '../../../shared/api/types.ts'
import { InputError, messageOf } from '../../../shared/input-error.ts'
import { fileFault } from '../api-error.ts'
import { Journal } from '../conversation/journal.ts'
import { LiveThread, type ThreadServices } from '../conversation/live-thread.ts'
import { recordOf } from '../conversation/summary.ts'
import { ThreadIndex } from '../store/thread-index.ts'
import { ThreadCache } from './thread-cache.ts'
import { noSuchThread, ThreadFolder } from './thread-folder.ts'

/** Keeps the recordings on disk, their summaries and the threads in memory in agreement. */
export class ThreadShelf {
  readonly folder: ThreadFolder
  readonly cache = new ThreadCache()
  readonly index: ThreadIndex
  /** Emits a thread's id when this process has added to its recording. */
  readonly growth = new EventEmitter().setMaxListeners(0)
  /** Why each unreadable recording is left out of the list. */
  readonly unreadable = new Map<string, string>()

  constructor(
    home: string,
    private readonly services: ThreadServices,
    private readonly publish: (event: AppEvent) => void,
  ) {
    this.folder = new ThreadFolder(join(home, 'threads'))
    this.index = new ThreadIndex(join(home, 'threads.index'))
  }

  /** Up to date with the disk, and with a turn that a dead process left open closed. */
  async get(id: string): Promise<LiveThread> {
    if (!this.folder.has(id)) throw noSuchThread(id)
    const thread = await this.cache.get(id, () => this.load(id))
    if (!thread.run) thread.journal.catchUp()
    if (thread.unfinished && !this.services.locks.taken().has(id)) {
      // On a read-only folder the thread can still be read as it is.
      await thread.exclusively(() => {}).catch(() => {})
    }
    return thread
  }

  /** Folds the recording only where the index cannot speak for it. */
  async summary(id: string, locked = this.services.locks.taken()): Promise<ThreadSummary> {
    const record = this.index.records.get(id)
    if (
      record &&
      (locked.has(id) || (!record.summary.running && record.size === this.folder.sizeOf(id)))
    ) {
      return record.summary
    }
    return this.record(await this.get(id))
  }

  async list(): Promise<ThreadSummary[]> {
    this.readIndex()
    const ids = this.folder.ids()
    this.index.keepOnly(new Set(ids))
    const locked = this.services.locks.taken()
    const summaries: ThreadSummary[] = []
    this.unreadable.clear()
    for (const id of ids) {
      try {
        summaries.push(await this.summary(id, locked))
      } catch (error) {
        if (this.folder.has(id)) this.unreadable.set(id, messageOf(error))
      }
    }
    return summaries.sort((a, b) => (a.updatedAt < b.updatedAt ? 1 : -1))
  }

  /** Publishes what other processes have done, and closes the turns of those that died. */
  async lookForChanges(): Promise<void> {
    this.readIndex()
    const running = [...this.index.records.values()].filter(({ summary }) => summary.running)
    for (const { summary } of running) await this.summary(summary.id).catch(() => {})
  }

  /** The first read is no news: whoever listens asks for the list. */
  readIndex(): void {
    const first = !this.index.wasRead
    for (const id of this.index.refresh()) {
      const thread = this.index.records.get(id)?.summary
      if (first) break
      if (thread) this.publish({ event: 'thread', thread })
      else if (!this.folder.has(id)) this.dropped(id)
    }
  }

  dropped(id: string): void {
    this.cache.forget(id)
    this.publish({ event: 'thread-removed', id })
  }

  record(thread: LiveThread): ThreadSummary {
    const record = recordOf(thread)
    const known = this.index.records.get(thread.id)
    if (JSON.stringify(known) !== JSON.stringify(record) && this.folder.has(thread.id)) {
      this.index.put(record)
      this.publish({ event: 'thread', thread: record.summary })
    }
    return record.summary
  }

  private async load(id: string): Promise<LiveThread> {
    const path = this.folder.pathOf(id)
    const journal = await Journal.load(path).catch((error) => {
      throw new InputError(`Cannot read ${path}: ${fileFault(error)}`)
    })
    journal.onChange(() => this.growth.emit(id))
    return new LiveThread(id, journal, this.services, (thread) => {
      this.cache.keep(thread)
      this.record(thread)
    })
  }
}
