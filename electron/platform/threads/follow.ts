import { setTimeout as pause, setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { readSlice } from '../store/disk.ts'
import type { ThreadShelf } from './thread-shelf.ts'

/** What another process writes is found by looking: file watchers fail on mounts and under WSL. */
const LOOK_EVERY_MS = 100
/** A window paints far less often than a fast agent writes, and each write to it costs both sides. */
const LEAST_GAP_MS = 3

export async function* followRecording(
  shelf: ThreadShelf,
  id: string,
  signal: AbortSignal,
  settle: () => Promise<unknown>,
): AsyncIterable<Uint8Array | 'caught-up'> {
  const path = shelf.folder.pathOf(id)
  let wake = (): void => {}
  const rouse = (): void => wake()
  const timer = setInterval(rouse, LOOK_EVERY_MS)
  shelf.growth.on(id, rouse)
  signal.addEventListener('abort', rouse)
  try {
    let offset = 0
    let settled = false
    let caughtUp = false
    let toldUnsaved: unknown = null
    while (!signal.aborted && shelf.folder.has(id)) {
      const { lines } = readSlice(path, offset)
      const unsaved = shelf.cache.peek(id)?.journal.unsaved
      offset += lines.length
      if (lines.length > 0) yield lines
      else if (unsaved && unsaved !== toldUnsaved) {
        toldUnsaved = unsaved
        yield Buffer.from(`${JSON.stringify(unsaved)}\n`)
      } else if (!settled) {
        // This may fold the thread and close a dead turn. The window meanwhile folds what it has.
        await settle()
        settled = true
      } else if (!caughtUp) {
        caughtUp = true
        yield 'caught-up'
      } else {
        await new Promise<void>((resolve) => {
          wake = resolve
        })
      }
      // The agent's socket is read first.
      await (caughtUp && lines.length > 0 ? pause(LEAST_GAP_MS) : yieldToEventLoop())
    }
  } finally {
    clearInterval(timer)
    shelf.growth.off(id, rouse)
    signal.removeEventListener('abort', rouse)
  }
}
