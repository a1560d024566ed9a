import { setTimeout } from 'node:timers/promises'

/** The open response of a turn. */
export interface Wire {
  /** Aborts when the client disconnects, which is how the platform says Stop. */
  signal: AbortSignal
  write(chunk: string | Uint8Array): void
}

export const STREAM_HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-cache',
  'X-Accel-Buffering': 'no',
}

export const HEARTBEAT = ': ping\n\n'

/** Far below the platform's limit, so that it also works when a developer lowers the limit. */
const HEARTBEAT_MS = 500

/** A response whose body is what `produce` writes, and which ends when it returns. */
export function streamResponse(
  produce: (wire: Wire) => Promise<void>,
  headers: Record<string, string> = STREAM_HEADERS,
): Response {
  const disconnect = new AbortController()
  const { signal } = disconnect
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const write: Wire['write'] = (chunk) => {
        if (!signal.aborted) controller.enqueue(Buffer.from(chunk))
      }
      produce({ signal, write }).then(
        () => signal.aborted || controller.close(),
        (error) => signal.aborted || controller.error(error),
      )
    },
    cancel: () => disconnect.abort(),
  })
  return new Response(body, { headers })
}

/** Sends a heartbeat whenever `work` has written nothing for a while. */
export async function withHeartbeats(
  wire: Wire,
  work: (wire: Wire) => Promise<void>,
): Promise<void> {
  const timer = setInterval(() => wire.write(HEARTBEAT), HEARTBEAT_MS)
  try {
    await work({
      signal: wire.signal,
      write(chunk) {
        timer.refresh()
        wire.write(chunk)
      },
    })
  } finally {
    clearInterval(timer)
  }
}

/** Rejects on a disconnect. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal })
}
