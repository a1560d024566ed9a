import { type CaptureKind, captureKind, OPENING_BYTES } from '../../shared/import/capture-kind.ts'
import { messageOf } from '../../shared/input-error.ts'
import type { Reply } from '../api/client.ts'
import { Cell } from '../app/cell.ts'
import type { App } from '../app/context.ts'

export interface WaitingCapture {
  key: number
  file: File
  kind: CaptureKind
}

/** The files that wait for the user to say how they are to be read. */
export const waitingCaptures = new Cell<WaitingCapture[]>([])
let lastKey = 0

export async function offerCapture(file: File): Promise<void> {
  const found = await kindOf(file)
  // The server gives the best error message for a file of an unknown kind.
  const kind = found === null || found === 'recording' ? 'stream' : found
  waitingCaptures.set([...waitingCaptures.get(), { key: ++lastKey, file, kind }])
}

export async function openRecording(app: App, file: File): Promise<void> {
  if ((await kindOf(file)) !== 'recording') return offerCapture(file)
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

/** Null for any other file, and for a folder, which a drop may contain. */
export async function kindOf(file: File): Promise<CaptureKind | 'recording' | null> {
  const opening = await file
    .slice(0, OPENING_BYTES)
    .text()
    .catch(() => '')
  return RECORDING_LINE.test(opening) ? 'recording' : captureKind(opening)
}
