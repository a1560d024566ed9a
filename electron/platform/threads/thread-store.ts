import { EventEmitter } from 'node:events'
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { ThreadSummary } from '../../../shared/api/types.ts'
import { RECORDING_VERSION } from '../../../shared/formats/entries.ts'
import { type Recording, serializeRecording } from '../../../shared/formats/recording.ts'
import { InputError, messageOf } from '../../../shared/input-error.ts'
import { truncate } from '../../../shared/text.ts'
import { fileFault, writing } from '../api-error.ts'
import { BUSY_ELSEWHERE, Conversation, type ThreadServices } from '../conversation/conversation.ts'
import { isUuid, newId, newIdFor } from '../ids.ts'
import { replaceFile } from '../store/disk.ts'
import { withCopyOnDisk } from '../store/temporary-file.ts'
import { COMMAND_LINE_ID, type Target } from '../target.ts'
import { withoutCredentials } from '../typed-input.ts'
import { runInWorker } from '../worker/run-in-worker.ts'
import { followRecording } from './follow.ts'
import { noSuchThread, STORE_ID, storeIdFor } from './thread-ids.ts'
import { type IndexRecord, recordOf, ThreadIndex } from './thread-index.ts'
import { ThreadLog } from './thread-log.ts'

const MAX_TITLE_LENGTH = 200
const RECENT_KEPT = 4
/** A shorter recording is folded in less time than a worker takes to start. */
const LONG_RECORDING_BYTES = 256 * 1024

interface NewThread {
  threadId?: string
  title?: string
  by?: 'check'
}

type Upload = string | AsyncIterable<Uint8Array>

/** All threads of a data folder, which other processes may use at the same time. */
export class ThreadStore {
  /** Why each unreadable recording is left out of the list. */
  readonly unreadable = new Map<string, string>()
  private readonly folder: string
  private readonly index: ThreadIndex
  private readonly writes = new EventEmitter().setMaxListeners(0)
  /** A thread is in memory once, for as long as a caller, a running call or `recent` holds it. */
  private readonly loaded = new Map<string, WeakRef<Conversation>>()
  private readonly loading = new Map<string, Promise<Conversation>>()
  private readonly summarising = new Map<string, Promise<IndexRecord>>()
  private recent: Conversation[] = []

  constructor(
    home: string,
    private readonly services: ThreadServices,
  ) {
    this.folder = join(home, 'threads')
    this.index = new ThreadIndex(join(home, 'threads.index'))
  }

  get running(): Conversation[] {
    return [...this.loaded.values()].flatMap((held) => held.deref() ?? []).filter(({ run }) => run)
  }

  /** An id comes from a caller, and must not be able to select another path. */
  pathOf(id: string): string {
    if (!STORE_ID.test(id)) throw noSuchThread(id)
    return join(this.folder, `${id}.jsonl`)
  }

  async list(): Promise<ThreadSummary[]> {
    this.readIndex()
    const ids = this.ids()
    this.index.keepOnly(new Set(ids))
    const locked = this.services.locks.taken()
    const summaries: ThreadSummary[] = []
    this.unreadable.clear()
    for (const id of ids) {
      try {
        summaries.push(await this.summaryOf(id, locked))
      } catch (error) {
        if (this.has(id)) this.unreadable.set(id, messageOf(error))
      }
    }
    // An unreadable thread may have sent any file.
    if (this.unreadable.size === 0) this.services.files.removeUnsent(this.sentFiles())
    return summaries.sort((a, b) => (a.updatedAt < b.updatedAt ? 1 : -1))
  }

  summary(id: string): Promise<ThreadSummary> {
    this.readIndex()
    return this.summaryOf(id)
  }

  /** Publishes what other processes have done, and closes the turns of those that died. */
  async pollChanges(): Promise<void> {
    this.readIndex()
    const running = [...this.index.records.values()].filter(({ summary }) => summary.running)
    for (const { summary } of running) await this.summaryOf(summary.id).catch(() => {})
  }

  /** The thread as it is on disk now. */
  async get(id: string): Promise<Conversation> {
    if (!this.has(id)) throw noSuchThread(id)
    const thread = this.inMemory(id) ?? (await this.loadOnce(id))
    this.recent = [thread, ...this.recent.filter((other) => other !== thread)].slice(0, RECENT_KEPT)
    await thread.refresh()
    return thread
  }

  /** Like `get`, and sets where the next turns go. */
  async open(id: string, target?: Target): Promise<Conversation> {
    return Object.assign(await this.get(id), { target })
  }

  async create(
    target: Target,
    { threadId = newIdFor(target.settings), title, by }: NewThread = {},
  ): Promise<Conversation> {
    const recording = emptyRecording(threadId, target)
    if (title) recording.entries.push({ kind: 'title', title, by })
    const id = this.has(storeIdFor(threadId)) ? newId() : storeIdFor(threadId)
    this.write(id, recording)
    const thread = await this.open(id, target)
    this.updateIndex(thread)
    return thread
  }

  /** Opens the thread that has a branch with this `threadId`, or starts one under it. */
  async openOrCreate(threadId: string, target: Target): Promise<Conversation> {
    const id = storeIdFor(threadId)
    const mainId = await this.mainBranchOf(threadId)
    if (mainId !== id && this.has(mainId)) {
      const forked = await this.open(mainId, target)
      if (forked.view.turns.some(({ request }) => request.threadId === threadId)) return forked
    }
    if (!this.has(id)) {
      await this.withLock(
        id,
        () => this.has(id) || this.write(id, emptyRecording(threadId, target)),
      )
    }
    return this.open(id, target)
  }

  /**
   * The thread of a client's run. Clients reuse ids such as "1", so another agent's thread with
   * that id does not match.
   */
  async openWatched(threadId: string, target: Target): Promise<Conversation> {
    const recording = emptyRecording(threadId || newIdFor(target.settings), target)
    const { agent, threadId: key } = recording.header
    const open = (id: string): Promise<Conversation> => {
      if (!this.has(id)) this.write(id, recording)
      return this.get(id)
    }
    const thread = await open(storeIdFor(key))
    const { id, url } = thread.view.header.agent
    const isOwn = url === agent.url || (id === agent.id && id !== COMMAND_LINE_ID)
    return isOwn ? thread : open(storeIdFor(`${agent.url} ${key}`))
  }

  async import(upload: Upload): Promise<{ thread: ThreadSummary; notices: string[] }> {
    const { id, notices } = await this.receive(upload)
    return { thread: await this.summaryOf(id), notices }
  }

  /** An import that does not wait for the fold. The thread is listed once it is read or followed. */
  receive(upload: Upload): Promise<{ id: string; notices: string[] }> {
    const id = newId()
    return withCopyOnDisk(upload, async (copy) => {
      return { id, notices: await runInWorker('importRecording', [copy, this.pathOf(id)]) }
    })
  }

  async rename(id: string, typed: string): Promise<ThreadSummary> {
    const title = truncate(typed.trim().replace(/\s+/g, ' '), MAX_TITLE_LENGTH)
    if (title === '') throw new InputError('A title cannot be empty.')
    const thread = await this.get(id)
    thread.note(() => ({ kind: 'title', title }))
    return this.updateIndex(thread)
  }

  /** Also deletes the attachments that no other thread has sent. */
  async remove(id: string): Promise<void> {
    if (!this.has(id)) throw noSuchThread(id)
    this.inMemory(id)?.run?.stop()
    await this.list()
    const files = this.index.records.get(id)?.files ?? []
    const path = this.pathOf(id)
    await this.withLock(id, () => writing(path, () => rmSync(path, { force: true })))
    this.index.keepOnly(new Set(this.ids()))
    const inUse = this.sentFiles()
    for (const file of files) if (!inUse.has(file)) this.services.files.remove(file)
    this.removed(id)
  }

  /** The recording's text as it is on disk. */
  async read(id: string): Promise<string> {
    await this.summary(id)
    return readFile(this.pathOf(id), 'utf8')
  }

  /**
   * Whole lines of the recording, from its first and then as they are written, until `signal` or
   * the thread's removal. A slow reader only falls behind: it does not delay any turn.
   */
  async follow(id: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array | 'caught-up'>> {
    if (!this.has(id)) throw noSuchThread(id)
    const unsaved = (): object | null | undefined => this.inMemory(id)?.log.unsaved
    const recover = (): Promise<unknown> => this.summary(id)
    return followRecording({ path: this.pathOf(id), writes: this.writes, unsaved, recover }, signal)
  }

  /** Drops the thread from memory, as a restart would. */
  async unload(id: string): Promise<void> {
    this.inMemory(id)?.run?.abandon()
    this.loaded.delete(id)
  }

  /** The store id of the thread that would hold a fork with this `threadId`. */
  private async mainBranchOf(threadId: string): Promise<string> {
    const named = storeIdFor(threadId.replace(/:\d+$/, ''))
    if (!isUuid(threadId) || this.has(named)) return named
    await this.list()
    const records = [...this.index.records.values()]
    return records.find(({ forks }) => forks.includes(threadId))?.summary.id ?? named
  }

  private has(id: string): boolean {
    return existsSync(this.pathOf(id))
  }

  private ids(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : []
    return names.map((name) => basename(name, '.jsonl')).filter((id) => STORE_ID.test(id))
  }

  private sentFiles(): Set<string> {
    return new Set([...this.index.records.values()].flatMap(({ files }) => files))
  }

  private inMemory(id: string): Conversation | undefined {
    return this.loaded.get(id)?.deref()
  }

  private write(id: string, recording: Recording): void {
    replaceFile(this.pathOf(id), serializeRecording(recording))
  }

  private loadOnce(id: string): Promise<Conversation> {
    const loading = this.loading.get(id) ?? this.load(id).finally(() => this.loading.delete(id))
    this.loading.set(id, loading)
    return loading
  }

  private async load(id: string): Promise<Conversation> {
    const path = this.pathOf(id)
    const log = await ThreadLog.load(path).catch((error) => {
      throw new InputError(`Cannot read ${path}: ${fileFault(error)}`)
    })
    log.onChange(() => this.writes.emit(path))
    const thread: Conversation = new Conversation(id, log, this.services, () => {
      if (this.has(id)) this.updateIndex(thread)
    })
    this.loaded.set(id, new WeakRef(thread))
    return thread
  }

  /** Folds the recording only if the index is out of date. */
  private async summaryOf(
    id: string,
    locked = this.services.locks.taken(),
  ): Promise<ThreadSummary> {
    const record = this.index.records.get(id)
    const size = statSync(this.pathOf(id), { throwIfNoEntry: false })?.size
    const current = record && (locked.has(id) || (!record.summary.running && record.size === size))
    if (current) return record.summary
    if (size !== undefined && size > LONG_RECORDING_BYTES && !this.inMemory(id)) {
      const made = await this.summariseOnce(id, size)
      // A turn that is open may have to be closed, and a loaded thread may have new entries.
      if (!made.summary.running && !this.inMemory(id) && this.has(id)) return this.store(made)
    }
    return this.updateIndex(await this.get(id))
  }

  private summariseOnce(id: string, size: number): Promise<IndexRecord> {
    const job =
      this.summarising.get(id) ??
      runInWorker('summarise', [id, this.pathOf(id), size], this.services.closing).finally(() =>
        this.summarising.delete(id),
      )
    this.summarising.set(id, job)
    return job
  }

  private readIndex(): void {
    for (const id of this.index.refresh()) {
      const thread = this.index.records.get(id)?.summary
      if (thread) this.services.publish({ event: 'thread', thread })
      else if (!this.has(id)) this.removed(id)
    }
  }

  private updateIndex({ id, log }: Conversation): ThreadSummary {
    return this.store(recordOf(id, log.fold, log.file.offset))
  }

  private store(record: IndexRecord): ThreadSummary {
    if (this.index.update(record))
      this.services.publish({ event: 'thread', thread: record.summary })
    return record.summary
  }

  private removed(id: string): void {
    this.loaded.delete(id)
    this.services.publish({ event: 'thread-removed', id })
  }

  private async withLock(id: string, work: () => unknown): Promise<void> {
    const release = await this.services.locks.acquire(id, BUSY_ELSEWHERE)
    try {
      work()
    } finally {
      release()
    }
  }
}

function emptyRecording(threadId: string, { id, settings }: Target): Recording {
  const agent = { id, name: settings.name, url: withoutCredentials(settings.url) }
  const createdAt = new Date().toISOString()
  const format = 'turnscope-recording'
  return { header: { format, version: RECORDING_VERSION, threadId, createdAt, agent }, entries: [] }
}
