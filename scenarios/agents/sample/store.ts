import { createHash, randomUUID } from 'node:crypto'
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { isJsonObject, type JsonObject, parseJson } from '../../../shared/json.ts'
import { type Conversation, TurnError } from './turn.ts'

const VERSION = 1
export const TTL_MS = 14 * 24 * 60 * 60_000

/** A file for each key. What has not been written for the TTL is gone. */
export class Store<Value> {
  constructor(private readonly folder: string) {}

  read(key: string): Value | undefined {
    const path = this.pathOf(key)
    if (!isFresh(path)) return undefined
    const record = parseJson(readFileSync(path, 'utf8'))
    if (!isJsonObject(record))
      throw new TurnError('store_damaged', `${path} is damaged. Delete it.`)
    if (record.version !== VERSION) {
      const message = `${path} has version ${record.version}, and this agent reads version ${VERSION}.`
      throw new TurnError('store_version', message)
    }
    return record.value as Value
  }

  write(key: string, value: Value): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    const draft = join(this.folder, randomUUID())
    writeFileSync(draft, JSON.stringify({ version: VERSION, value }))
    renameSync(draft, this.pathOf(key))
  }

  async removeExpired(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name)
      if (!isFresh(path)) await rm(path, { force: true })
    }
  }

  /** Keys come from the request, so they never become a path as they are. */
  private pathOf(key: string): string {
    return join(this.folder, `${createHash('sha256').update(key).digest('hex')}.json`)
  }
}

function isFresh(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false })
  return stats !== undefined && Date.now() - stats.mtimeMs < TTL_MS
}

export interface Stores {
  conversations: Store<Conversation>
  /** The frames of each completed run, by `runId`. */
  runs: Store<JsonObject[]>
  /** In base64, by thread and attachment `id`. */
  attachments: Store<string>
  /** The files that the agent made, by the secret in their link. */
  files: Store<{ name: string; mime: string; content: string }>
  /** The key of the token that each sign-in link grants, by the secret in the link. */
  signIns: Store<string>
  tokens: Store<string>
}

export function openStores(dataDir: string): Stores {
  const open = <Value>(name: string): Store<Value> => new Store(join(dataDir, name))
  return {
    conversations: open('conversations'),
    runs: open('runs'),
    attachments: open('attachments'),
    files: open('files'),
    signIns: open('sign-ins'),
    tokens: open('tokens'),
  }
}

/** A real agent would leave out the thread. With it, each new thread can show the sign-in again. */
export function tokenKey(threadId: string, userId: string, application: string): string {
  return JSON.stringify([threadId, userId, application])
}
