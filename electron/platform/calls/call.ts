import type { Transform } from 'node:stream'
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib'
import type { Dispatcher } from 'undici'
import Client from 'undici/lib/dispatcher/client.js'
import type { CloseEntry, HeadEntry } from '../../../shared/formats/entries.ts'
import type { Header } from '../../../shared/formats/settings.ts'
import { messageOf } from '../../../shared/input-error.ts'
import { guardedLookup, RefusedAddress, type Resolve, urlRefusal } from './address-guard.ts'
import { whyUnreachable } from './unreachable.ts'

export interface CallRequest {
  url: string
  headers: readonly Header[]
  /** With one it is a POST, else a GET. */
  body?: string
  production: boolean
  resolve: Resolve
  /** Reports each HTTP chunk by itself, and not all that one read of the socket brought. */
  piecewise?: boolean
}

export type Ending = Pick<CloseEntry, 'reason' | 'cause' | 'detail' | 'fix'>

/** Times are those of `performance.now()`. Nothing is called after `close`, or after an abort. */
export interface CallListener {
  sent?(): void
  head(head: Pick<HeadEntry, 'status' | 'headers'>, at: number): void
  chunk(bytes: Uint8Array, at: number): void
  close(ending: Ending): void
}

/** Node's 250 ms would give up on a good address whenever this machine is busy. */
const NEXT_ADDRESS_AFTER_MS = 1500

/** One request on a connection of its own, with no redirect, no retry and no time-out. */
export class Call implements Dispatcher.DispatchHandler {
  private readonly url: URL
  private readonly aborter = new AbortController()
  private client: Client | null = null
  private inflater: Transform | null = null
  private over = false
  private answered = false
  private pieces: Buffer[] = []
  private arrivedAt = 0

  constructor(
    private readonly request: CallRequest,
    private readonly listener: CallListener,
  ) {
    this.url = new URL(request.url)
  }

  start(): void {
    const { headers, body, production, resolve } = this.request
    const refusal = urlRefusal(this.url, production)
    if (refusal) {
      this.close({ reason: 'url-refused', detail: refusal })
      return
    }
    this.client = new Client(this.url.origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: {
        timeout: 0,
        autoSelectFamily: true,
        autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
        lookup: guardedLookup(resolve, production),
        signal: this.aborter.signal,
      },
    })
    this.client.dispatch(
      {
        method: body === undefined ? 'GET' : 'POST',
        path: this.url.pathname + this.url.search,
        headers: headers.flatMap(({ name, value }) => [name, value]),
        body,
      },
      this,
    )
  }

  /** Closes the socket at once, also while it is still connecting. */
  abort(): void {
    this.over = true
    this.client?.destroy(() => {})
    this.aborter.abort()
    this.inflater?.destroy()
  }

  onRequestStart(): void {
    if (!this.over) this.listener.sent?.()
  }

  onResponseStart(
    _controller: unknown,
    status: number,
    fields: Record<string, string | string[] | undefined>,
  ): void {
    const at = performance.now()
    if (status < 200 || this.over) return
    this.answered = true
    this.inflater = inflaterFor(String(fields['content-encoding']))
    this.inflater
      ?.on('data', (bytes) => this.receive(bytes))
      .on('error', (error) => {
        const detail = `The body cannot be inflated as its \`Content-Encoding\` says: ${error.message}.`
        this.close({ reason: 'dropped', detail })
      })
    const headers = Object.entries(fields).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, value]),
    )
    this.listener.head({ status, headers }, at)
  }

  onResponseData(_controller: unknown, bytes: Buffer): void {
    if (this.over) return
    if (this.inflater) this.inflater.write(bytes)
    else this.receive(bytes)
  }

  onResponseEnd(): void {
    this.closeOnceInflated({ reason: 'ended' })
  }

  onResponseError(_controller: unknown, error: Error): void {
    if (this.answered)
      this.closeOnceInflated({ reason: 'dropped', detail: `(${messageOf(error)})` })
    else if (error instanceof RefusedAddress) {
      this.close({ reason: 'url-refused', detail: error.message })
    } else this.close({ reason: 'unreachable', ...whyUnreachable(error, this.url) })
  }

  /** A fast agent puts hundreds of HTTP chunks into one read. They arrived together, as one chunk. */
  private receive(bytes: Buffer): void {
    if (this.pieces.push(bytes) > 1) return
    this.arrivedAt = performance.now()
    if (this.request.piecewise) this.flush()
    else queueMicrotask(() => this.flush())
  }

  private flush(): void {
    const { pieces } = this
    const [first] = pieces
    this.pieces = []
    if (!first || this.over) return
    this.listener.chunk(pieces.length === 1 ? first : Buffer.concat(pieces), this.arrivedAt)
  }

  private closeOnceInflated(ending: Ending): void {
    if (this.inflater && !this.inflater.readableEnded && !this.over) {
      this.inflater.on('end', () => this.close(ending)).end()
    } else this.close(ending)
  }

  private close(ending: Ending): void {
    this.flush()
    if (this.over) return
    this.abort()
    this.listener.close(ending)
  }
}

/** A body that was cut off still gives all that it held. */
function inflaterFor(encoding: string): Transform | null {
  if (/^(?:(?:x-)?gzip|deflate)$/i.test(encoding)) {
    return createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })
  }
  return /^br$/i.test(encoding)
    ? createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })
    : null
}

/** The platform's own headers, but for those that the agent's settings replace. */
export function defaultHeaders(defaults: Record<string, string>, own: readonly Header[]): Header[] {
  return Object.entries(defaults)
    .filter(([name]) => !own.some((header) => header.name.toLowerCase() === name.toLowerCase()))
    .map(([name, value]) => ({ name, value }))
}
