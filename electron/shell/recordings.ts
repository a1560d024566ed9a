import { basename, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { app, type BrowserWindow, dialog } from 'electron'
import { messageOf } from '../../shared/input-error.ts'
import { streamInput } from '../read-input.ts'
import type { Relay } from './relay.ts'

/** The files among the arguments. Linux desktops pass `file:` URLs. */
export function recordingsIn(argv: string[]): string[] {
  return argv
    .filter((argument) => !argument.startsWith('-'))
    .slice(app.isPackaged ? 1 : 2)
    .map((file) => (file.startsWith('file:///') ? fileURLToPath(file) : resolve(file)))
}

/** A page may open a picker only after a click in the page, so the menu uses the system's. */
export async function chooseRecordings(window: BrowserWindow): Promise<string[]> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    properties: ['openFile', 'multiSelections'],
    filters: [
      { name: 'Recordings', extensions: ['jsonl'] },
      { name: 'All files', extensions: ['*'] },
    ],
  })
  return filePaths
}

export async function openRecording(path: string, relay: Relay): Promise<void> {
  try {
    const { thread, notices } = await relay.platform.threads.import(streamInput(path))
    relay.send({ event: 'command', command: 'show-thread', threadId: thread.id })
    for (const message of notices) relay.send({ event: 'notice', level: 'info', message })
  } catch (error) {
    const message = `${basename(path)} was not opened. ${messageOf(error)}`
    relay.send({ event: 'notice', level: 'error', message })
  }
}
