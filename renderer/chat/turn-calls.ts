import type {
  AttachmentDraft,
  StoredFile,
  SuggestedPrompt,
  TurnCommand,
} from '../../shared/api/types.ts'
import { SIZE_LIMITS } from '../../shared/contract/limits.ts'
import { InputError } from '../../shared/input-error.ts'
import { formatBytes } from '../../shared/text.ts'
import type { Client } from '../api/client.ts'
import type { App } from '../app/context.ts'

/** Opens a thread first where none is on show. Resolves with whether the turn began. */
export async function sendTurn(app: App, command: TurnCommand): Promise<boolean> {
  const { client, agent, user } = app
  async function send(): Promise<boolean> {
    const id =
      app.threadId ?? (await client.call('POST /api/threads', { body: { agentId: agent.id } })).id
    // On show before the turn begins, so that its first frames are seen and timed live.
    if (app.threadId === null) await app.showThread(id)
    const body = { ...command, userId: user?.id }
    await client.call('POST /api/threads/:id/turns', { params: { id }, body })
    return true
  }
  return (await app.attempt(send())) ?? false
}

export async function sendPrompt(
  app: App,
  { text, attach }: SuggestedPrompt,
  branch?: string,
): Promise<void> {
  const attachments: AttachmentDraft[] = []
  if (attach) {
    const file = new File([attach.content], attach.name, { type: attach.mime })
    const stored = await app.attempt(storeFile(app.client, file))
    if (!stored) return
    attachments.push({ id: stored.id, name: stored.name, mime: stored.mime, link: 'valid' })
  }
  await sendTurn(app, { type: 'send', text, attachments, branch })
}

export function stopTurn({ client, attempt, threadId: id }: App): void {
  if (id) attempt(client.call('POST /api/threads/:id/stop', { params: { id } }))
}

export async function storeFile(client: Client, file: File): Promise<StoredFile> {
  if (file.size > SIZE_LIMITS.attachmentBytes) {
    throw new InputError(
      `${file.name} has ${formatBytes(file.size)}; Turnscope takes up to ${formatBytes(SIZE_LIMITS.attachmentBytes)} an attachment.`,
    )
  }
  // Or a dropped folder would fail as if the server had gone.
  const body = await file.arrayBuffer().catch(() => {
    throw new InputError(`${file.name} cannot be read. A folder cannot be attached.`)
  })
  const query = { name: file.name, mime: file.type }
  return (await client.raw('POST /api/files', { query, body })).json()
}
