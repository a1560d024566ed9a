import { EventEmitter } from 'node:events'
import { rmSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ThreadSummary } from '../../../shared/api/types.ts'
import { InputError } from '../../../shared/input-error.ts'
import { truncate } from '../../../shared/text.ts'
import { fileFault, writing } from '../api-error.ts'
import { Conversation } from '../conversation/conversation.ts'
import { BUSY_ELSEWHERE } from '../conversation/thread-lock.ts'
import type { ThreadServices } from '../conversation/types.ts'
import { isUuid, newId, newIdFor } from '../ids.ts'
import { withCopyOnDisk } from '../store/temporary-file.ts'
import { COMMAND_LINE_ID, type Target } from '../target.ts'
import { singleFlight } from '../tasks.ts'
import { runInWorker } from '../worker/run-in-worker.ts'
import { followRecording } from './follow.ts'
import { emptyRecording, noSuchThread, storeIdFor, ThreadFolder } from './thread-folder.ts'
import { ThreadIndex } from './thread-index.ts'
import { ThreadList } from './thread-list.ts'
import { ThreadLog } from './thread-log.ts'

const MAX_TITLE_LENGTH = 200
const RECENT_KEPT = 4

interface NewThread {
  threadId?: string
  title?: string
  by?: 'check'
}

type Upload = string | AsyncIterable<Uint8Array>

/** All threads of a data folder, which other processes may use at the same time. */
export class ThreadStore {
  private readonly folder: ThreadFolder
  private readonly summaries: ThreadList
  private readonly index: ThreadIndex
  /** These have no turn to recover, so a window can show one before the server has folded it. */
  private readonly closedImports = new Set<string>()
  private readonly writes = new EventEmitter().setMaxListeners(0)
  /** One instance for each thread. It lives while a caller, a running turn or `recent` holds it. */
  private readonly loaded = new Map<string, WeakRef<Conversation>>()
  private readonly loading = new Map<string, Promise<Conversation>>()
  private recent: Conversation[] = []

  constructor(
    home: string,
    private readonly services: ThreadServices,
  ) {
    this.folder = new ThreadFolder(join(home, 'threads'))
    this.index = new ThreadIndex(join(home, 'threads.index'))
    const loader = {
      isLoaded: (id: string) => this.inMemory(id) !== undefined,
      load: (id: string) => this.get(id),
      removed: (id: string) => this.removed(id),
    }
    this.summaries = new ThreadList(this.index, this.folder, loader, services)
  }

  get running(): Conversation[] {
    return [...this.loaded.values()].flatMap((held) => held.deref() ?? []).filter(({ run }) => run)
  }

  get problems(): string[] {
    return [...this.summaries.unreadable.values()]
  }

  pathOf(id: string): string {
    return this.folder.pathOf(id)
  }

  list(): Promise<ThreadSummary[]> {
    return this.summaries.all()
  }

  summary(id: string): Promise<ThreadSummary> {
    this.summaries.readIndex()
    return this.summaries.summaryOf(id)
  }

  pollChanges(): Promise<void> {
    return this.summaries.pollChanges()
  }

  /** The thread as it is on disk now. */
  async get(id: string): Promise<Conversation> {
    if (!this.folder.has(id)) throw noSuchThread(id)
    const thread = this.inMemory(id) ?? (await singleFlight(this.loading, id, () => this.load(id)))
    this.recent = [thread, ...this.recent.filter((other) => other !== thread)].slice(0, RECENT_KEPT)
    await thread.refresh()
    return thread
  }

  /** Like `get`, and also sets the agent that the next turns are sent to. */
  async open(id: string, target?: Target): Promise<Conversation> {
    return Object.assign(await this.get(id), { target })
  }

  async create(
    target: Target,
    { threadId = newIdFor(target.settings), title, by }: NewThread = {},
  ): Promise<Conversation> {
    const recording = emptyRecording(threadId, target)
    if (title) recording.entries.push({ kind: 'title', title, by })
    const id = this.folder.has(storeIdFor(threadId)) ? newId() : storeIdFor(threadId)
    this.folder.add(id, recording)
    const thread = await this.open(id, target)
    this.summaries.update(thread)
    return thread
  }

  /** Opens the thread that has a branch with this `threadId`, or starts one under it. */
  async openOrCreate(threadId: string, target: Target): Promise<Conversation> {
    const id = storeIdFor(threadId)
    const mainId = await this.mainBranchOf(threadId)
    if (mainId !== id && this.folder.has(mainId)) {
      const forked = await this.open(mainId, target)
      if (forked.view.turns.some(({ request }) => request.threadId === threadId)) return forked
    }
    if (!this.folder.has(id)) {
      await this.withLock(id, () => this.folder.add(id, emptyRecording(threadId, target)))
    }
    return this.open(id, target)
  }

  /** The thread for a watched run. Clients reuse ids such as "1", so each agent gets its own. */
  async openWatched(threadId: string, target: Target): Promise<Conversation> {
    const recording = emptyRecording(threadId || newIdFor(target.settings), target)
    const { agent, threadId: key } = recording.header
    const open = (id: string): Promise<Conversation> => {
      this.folder.add(id, recording)
      return this.get(id)
    }
    const thread = await open(storeIdFor(key))
    const { id, url } = thread.view.header.agent
    const isOwn = url === agent.url || (id === agent.id && id !== COMMAND_LINE_ID)
    return isOwn ? thread : open(storeIdFor(`${agent.url} ${key}`))
  }

  async import(upload: Upload): Promise<{ thread: ThreadSummary; notices: string[] }> {
    const { id, notices } = await this.receive(upload)
    return { thread: await this.summaries.summaryOf(id), notices }
  }

  /** Imports without waiting for the fold. The thread is listed once it is read or followed. */
  receive(upload: Upload): Promise<{ id: string; notices: string[] }> {
    const id = newId()
    return withCopyOnDisk(upload, async (copy) => {
      const imported = await runInWorker('importRecording', [copy, this.pathOf(id)])
      if (imported.allTurnsClosed) this.closedImports.add(id)
      return { id, notices: imported.notices }
    })
  }

  async rename(id: string, typed: string): Promise<ThreadSummary> {
    const title = truncate(typed.trim().replace(/\s+/g, ' '), MAX_TITLE_LENGTH)
    if (title === '') throw new InputError('A title cannot be empty.')
    const thread = await this.get(id)
    thread.logEntry(() => ({ kind: 'title', title }))
    return this.summaries.update(thread)
  }

  /** Also deletes the attachments that no other thread has sent. */
  async remove(id: string): Promise<void> {
    if (!this.folder.has(id)) throw noSuchThread(id)
    this.inMemory(id)?.run?.stop()
    await this.list()
    const files = this.index.records.get(id)?.files ?? []
    const path = this.pathOf(id)
    await this.withLock(id, () => writing(path, () => rmSync(path, { force: true })))
    this.index.keepOnly(new Set(this.folder.ids()))
    const inUse = this.index.sentFiles()
    for (const file of files) if (!inUse.has(file)) this.services.files.remove(file)
    this.removed(id)
  }

  /** The recording's text as it is on disk. */
  async read(id: string): Promise<string> {
    await this.summary(id)
    return readFile(this.pathOf(id), 'utf8')
  }

  /**
   * Yields the recording's lines from the start, then new lines as they are written, until `signal`
   * aborts or the thread is removed. A slow reader does not delay any turn.
   */
  async follow(id: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array | 'caught-up'>> {
    if (!this.folder.has(id)) throw noSuchThread(id)
    const unsaved = (): object | null | undefined => this.inMemory(id)?.log.unsaved
    const recover = async (): Promise<void> => {
      const summary = this.summary(id)
      // If the fold fails, the thread list reports it.
      if (this.closedImports.delete(id)) summary.catch(() => {})
      else await summary
    }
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
    if (!isUuid(threadId) || this.folder.has(named)) return named
    await this.list()
    const records = [...this.index.records.values()]
    return records.find(({ forks }) => forks.includes(threadId))?.summary.id ?? named
  }

  private inMemory(id: string): Conversation | undefined {
    return this.loaded.get(id)?.deref()
  }

  private async load(id: string): Promise<Conversation> {
    const path = this.pathOf(id)
    const log = await ThreadLog.load(path).catch((error) => {
      throw new InputError(`Cannot read ${path}: ${fileFault(error)}`)
    })
    log.onChange(() => this.writes.emit(path))
    const thread: Conversation = new Conversation(id, log, this.services, () => {
      if (this.folder.has(id)) this.summaries.update(thread)
    })
    this.loaded.set(id, new WeakRef(thread))
    return thread
  }

  private removed(id: string): void {
    this.loaded.delete(id)
    this.services.publish({ event: 'thread-removed', id })
  }

  private withLock(id: string, work: () => void): Promise<void> {
    return this.services.locks.withLock(id, BUSY_ELSEWHERE, work)
  }
}
