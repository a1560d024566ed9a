import { messageOf } from '../../shared/input-error.ts'
import type { Reply } from '../api/client.ts'
import type { App } from '../app/context.ts'

export async function openRecording(app: App, file: File): Promise<void> {
  try {
    const response = await app.client.raw('POST /api/threads/receive', { body: file })
    const { id, notices }: Reply<'POST /api/threads/receive'> = await response.json()
    for (const notice of notices) app.notify(`${file.name}: ${notice}`)
    await app.showThread(id)
  } catch (error) {
    app.notify(`${file.name}: ${messageOf(error)}`, 'error')
  }
}

/** The header or any entry, so that a recording with a damaged first line is still known as one. */
const RECORDING_LINE =
  /^[ \t]*\{(?:[^\n]{0,200}"format": ?"turnscope-recording"|"kind": ?"(?:request|head|chunk|close)", ?"turn": ?\d)/m

/** A dropped folder cannot be read, and is not a recording. */
export async function isRecording(file: File): Promise<boolean> {
  const start = await file
    .slice(0, 64 * 1024)
    .text()
    .catch(() => '')
  return RECORDING_LINE.test(start)
}
