import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { HttpResponse, http, type RequestHandler } from 'msw'
import { chunkBytes } from '../../shared/formats/chunk.ts'
import type {
  ChunkEntry,
  CloseEntry,
  CloseReason,
  HeadEntry,
} from '../../shared/formats/entries.ts'
import type { Recording } from '../../shared/formats/recording.ts'
import { PLAYED_RUN_HEADER } from '../../shared/formats/response.ts'
import { InputError } from '../../shared/input-error.ts'
import { type Encoder, encoderFor } from './playback-encoding.ts'

export interface PlaybackOptions {
  /** 2 halves every gap; `Infinity` leaves none. */
  speed?: number
}

interface Take {
  runId: string
  head: HeadEntry | null
  chunks: ChunkEntry[]
  close: CloseEntry | null
}

/** The platform closed these, so the agent would have gone on holding the connection. */
const LEFT_OPEN: readonly CloseReason[] = ['stopped', 'limit', 'lingered', 'too-large']
const NEVER_CALLED: readonly CloseReason[] = ['url-refused', 'unavailable']
/** They describe the recorded connection, not the reply. */
const CONNECTION_HEADERS = /^(?:connection|keep-alive|transfer-encoding|content-length)$/
const BODILESS_STATUSES = [204, 205, 304]
/** Lets the last bytes leave before the socket is destroyed. */
const DROP_DELAY_MS = 20

/** Answers each POST with the next recorded turn, and starts over after the last. */
export function playbackHandlers(
  recording: Recording,
  { speed = 1 }: PlaybackOptions = {},
): RequestHandler[] {
  const takes = takesOf(recording)
  if (takes.length === 0) {
    throw new InputError('The recording holds no turn that reached its agent: nothing to play.')
  }
  let played = 0
  return [
    http.get(/\/health$/, () => HttpResponse.json({ status: 'ok', protocolVersions: ['1'] })),
    http.post('*', ({ request }) => play(takes[played++ % takes.length] as Take, speed, request)),
  ]
}

function takesOf({ entries }: Recording): Take[] {
  const takes: Take[] = []
  for (const entry of entries) {
    if (entry.kind === 'request') {
      takes.push({ runId: entry.runId, head: null, chunks: [], close: null })
    }
    const take = entry.kind === 'title' ? undefined : takes[entry.turn - 1]
    if (!take || take.close) continue
    if (entry.kind === 'head') take.head = entry
    else if (entry.kind === 'chunk') take.chunks.push(entry)
    else if (entry.kind === 'close') take.close = entry
  }
  return takes.filter(({ close }) => !close || !NEVER_CALLED.includes(close.reason))
}

async function play(take: Take, speed: number, request: Request): Promise<Response> {
  const { head, close } = take
  const gone = new AbortController()
  request.signal.addEventListener('abort', () => gone.abort())
  const began = performance.now()
  // Against the start and not the chunk before, so that late timers do not add up.
  async function until(t: number): Promise<void> {
    const wait = began + t / speed - performance.now()
    if (wait >= 1) await sleep(wait, null, { signal: gone.signal }).catch(() => {})
  }
  async function end(): Promise<void> {
    if (!close || !LEFT_OPEN.includes(close.reason)) await until(close?.t ?? 0)
    else if (!gone.signal.aborted) await once(gone.signal, 'abort')
  }

  if (!head) {
    await end()
    return HttpResponse.error()
  }
  await until(head.t)
  const init = { status: head.status, headers: headersOf(head, take) }
  if (BODILESS_STATUSES.includes(head.status)) return new Response(null, init)

  async function* body(encoder: Encoder): AsyncGenerator<Uint8Array> {
    for (const chunk of take.chunks) {
      await until(chunk.t)
      yield await encoder.write(chunkBytes(chunk))
    }
    await end()
    if (close?.reason === 'dropped') {
      await sleep(DROP_DELAY_MS)
      throw new Error('The recorded connection broke here.')
    }
    yield await encoder.end()
  }
  const chunks = body(encoderFor(init.headers.get('content-encoding')))
  return new Response(
    new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next()
        if (gone.signal.aborted) return
        if (done) controller.close()
        else controller.enqueue(value)
      },
      cancel: () => gone.abort(),
    }),
    init,
  )
}

function headersOf(head: HeadEntry, { runId }: Take): Headers {
  const headers = new Headers()
  for (const [name, value] of [...head.headers, [PLAYED_RUN_HEADER, runId] as const]) {
    const sendable = /^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~\x80-\xff]*$/.test(value)
    if (sendable && !CONNECTION_HEADERS.test(name)) headers.append(name, value)
  }
  return headers
}
