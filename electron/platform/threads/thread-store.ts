import { rmSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import type { ThreadSummary } from '../../../shared/api/types.ts'
import type { RecordingHeader } from '../../../shared/formats/entries.ts'
import { RECORDING_VERSION } from '../../../shared/formats/entries.ts'
import {
  parseRecording,
  type Recording,
  serializeRecording,
} from '../../../shared/formats/recording.ts'
import { InputError } from '../../../shared/input-error.ts'
import { quote, truncate } from '../../../shared/text.ts'
import type { AgentRegistry } from '../agent-registry.ts'
import type { Conversation, Target, Threads } from '../api.ts'
import { ApiError, writing } from '../api-error.ts'
import { conversationOn } from '../conversation/conversation.ts'
import { busy, type LiveThread, type ThreadServices } from '../conversation/live-thread.ts'
import { newId } from '../ids.ts'
import { replaceFile } from '../store/disk.ts'
import { withoutCredentials } from '../typed-input.ts'
import { followRecording } from './follow.ts'
import { noSuchThread, storeIdFor } from './thread-folder.ts'
import type { ThreadShelf } from './thread-shelf.ts'

const LONGEST_TITLE = 200
const LOCK_WAIT_MS = 1000

export class ThreadStore implements Threads {
  constructor(
    private readonly shelf: ThreadShelf,
    private readonly services: ThreadServices,
    private readonly agents: AgentRegistry,
  ) {}

  list(): Promise<ThreadSummary[]> {
    return this.shelf.list()
  }

  summary(id: string): Promise<ThreadSummary> {
    this.shelf.readIndex()
    return this.shelf.summary(id)
  }

  async create(
    target: Target,
    { threadId = newId(), title }: { threadId?: string; title?: string } = {},
  ): Promise<Conversation> {
    const recording = emptyRecording(threadId, target)
    if (title) recording.entries.push({ kind: 'title', title })
    const id = storeIdFor(threadId)
    const thread = await this.add(this.shelf.folder.has(id) ? newId() : id, recording)
    return conversationOn(thread, () => target)
  }

  async open(id: string, target?: Target): Promise<Conversation> {
    const thread = await this.shelf.get(id)
    return conversationOn(thread, () => target ?? this.targetFor(thread.view.header.agent))
  }

  async openOrCreate(threadId: string, target: Target): Promise<Conversation> {
    const { folder } = this.shelf
    const trunk = storeIdFor(threadId.replace(/:\d+$/, ''))
    if (trunk !== storeIdFor(threadId) && folder.has(trunk)) {
      const forked = await this.open(trunk, target)
      if (forked.view.turns.some(({ request }) => request.threadId === threadId)) return forked
    }
    const id = storeIdFor(threadId)
    if (!folder.has(id)) {
      await this.locked(id, () => {
        if (folder.has(id)) return
        replaceFile(folder.pathOf(id), serializeRecording(emptyRecording(threadId, target)))
      })
    }
    return this.open(id, target)
  }

  async import(text: string): Promise<{ thread: ThreadSummary; notices: string[] }> {
    const { id, notices } = this.receive(text)
    return { thread: this.shelf.record(await this.shelf.get(id)), notices }
  }

  receive(text: string): { id: string; notices: string[] } {
    const { notices, ...recording } = parseRecording(text)
    const id = newId()
    replaceFile(this.shelf.folder.pathOf(id), serializeRecording(recording))
    return { id, notices }
  }

  async rename(id: string, typed: string): Promise<ThreadSummary> {
    const title = truncate(typed.trim().replace(/\s+/g, ' '), LONGEST_TITLE)
    if (title === '') throw new InputError('A title cannot be empty.')
    const thread = await this.shelf.get(id)
    thread.note(() => ({ kind: 'title', title }))
    return this.shelf.record(thread)
  }

  /** Takes the attachments with it that no other thread has sent. */
  async remove(id: string): Promise<void> {
    const { folder, index, cache } = this.shelf
    if (!folder.has(id)) throw noSuchThread(id)
    cache.peek(id)?.run?.stop()
    await this.shelf.list()
    const files = index.records.get(id)?.files ?? []
    const path = folder.pathOf(id)
    await this.locked(id, () => writing(path, () => rmSync(path, { force: true })))
    index.keepOnly(new Set(folder.ids()))
    const inUse = new Set([...index.records.values()].flatMap((record) => record.files))
    for (const file of files) if (!inUse.has(file)) this.services.files.remove(file)
    this.shelf.dropped(id)
  }

  async read(id: string): Promise<string> {
    await this.summary(id)
    return readFile(this.shelf.folder.pathOf(id), 'utf8')
  }

  async follow(id: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array | 'caught-up'>> {
    if (!this.shelf.folder.has(id)) throw noSuchThread(id)
    return followRecording(this.shelf, id, signal, () => this.summary(id))
  }

  async unload(id: string): Promise<void> {
    this.shelf.cache.peek(id)?.run?.abandon()
    this.shelf.cache.forget(id)
  }

  private targetFor(agent: RecordingHeader['agent']): Target {
    const target = this.agents.find(agent)
    if (target) return target
    throw new ApiError(
      'missing',
      `This thread was recorded with ${quote(agent.name)}. To go on with it, add an agent at ${quote(agent.url)}.`,
    )
  }

  private async add(id: string, recording: Recording): Promise<LiveThread> {
    replaceFile(this.shelf.folder.pathOf(id), serializeRecording(recording))
    const thread = await this.shelf.get(id)
    this.shelf.record(thread)
    return thread
  }

  private async locked(id: string, work: () => void): Promise<void> {
    const release = await this.services.locks.acquire(id, LOCK_WAIT_MS)
    if (!release) throw busy(' in another Turnscope')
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
  return {
    header: {
      format: 'turnscope-recording',
      version: RECORDING_VERSION,
      threadId,
      createdAt,
      agent,
    },
    entries: [],
  }
}
