import { request as httpRequest, type IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { Readable, type Transform } from 'node:stream'
import { compressionsIn } from '../../../shared/contract/compression.ts'
import type { HeadEntry } from '../../../shared/formats/entries.ts'
import type { Header } from '../../../shared/formats/settings.ts'
import { messageOf } from '../../../shared/input-error.ts'
import { quote } from '../../../shared/text.ts'
import { splitCharacters } from '../model/relay.ts'
import { urlRefusal } from './address-guard.ts'
import { Connector, type Route } from './connector.ts'
import { decompressorFor } from './decompress.ts'
import { type Ending, MOST_HEAD_BYTES, whyDropped, whyNoResponse } from './failures.ts'

export interface CallRequest extends Route {
  url: string
  headers: readonly Header[]
  /** With one it is a POST, else a GET. */
  body?: string
  /** Reports each HTTP chunk by itself, and not all that one read of the socket brought. */
  piecewise?: boolean
  /** The body's bytes are cut inside characters. */
  splitBody?: boolean
}

export type { Ending }

/** Times are those of `performance.now()`. Nothing is called after `close`, or after an abort. */
export interface CallListener {
  sent?(): void
  head(head: Pick<HeadEntry, 'status' | 'headers'>, at: number): void
  chunk(bytes: Uint8Array, at: number): void
  close(ending: Ending): void
}

/** One request on a connection of its own, with no redirect, no retry and no time-out. */
export class Call {
  private readonly url: URL
  private readonly connector: Connector
  private decompressor: Transform | undefined
  private over = false
  private response: IncomingMessage | null = null
  private pieces: Buffer[] = []
  private arrivedAt = 0

  constructor(
    private readonly request: CallRequest,
    private readonly listener: CallListener,
  ) {
    this.url = new URL(request.url)
    this.connector = new Connector(this.url, request)
  }

  start(): void {
    const { headers, production } = this.request
    const refusal = urlRefusal(this.url, production)
    if (refusal) {
      this.close({ reason: 'url-refused', detail: refusal })
      return
    }
    this.connector
      .open(headers.find(({ name }) => name.toLowerCase() === 'host')?.value)
      .then((socket) => this.send(socket))
      .catch((error) => this.close(whyNoResponse(error, this.connector.attempt)))
  }

  /** Closes the socket at once, also while it is still connecting. */
  abort(): void {
    this.over = true
    this.connector.close()
    this.decompressor?.destroy()
  }

  private send(socket: Socket): void {
    if (this.over) return
    const { url, request } = this
    const body = request.body === undefined ? undefined : Buffer.from(request.body)
    const framing = {
      Host: url.host,
      Connection: 'keep-alive',
      ...(body && { 'Content-Length': String(body.length) }),
    }
    const headers = [...defaultHeaders(framing, request.headers), ...request.headers]
    const outgoing = httpRequest({
      method: body ? 'POST' : 'GET',
      path: url.pathname + url.search,
      headers: headers.flatMap(({ name, value }) => [name, value]),
      maxHeaderSize: MOST_HEAD_BYTES,
      createConnection: () => socket,
    })
    outgoing.maxHeadersCount = 0
    outgoing
      .on('response', (response) => this.read(response))
      .on('upgrade', (response) => {
        this.reportHead(response)
        this.close({ reason: 'ended' })
      })
      .on('error', (error) => {
        if (!this.response) this.close(whyNoResponse(error, this.connector.attempt))
        // What came with the head reaches `read` on a later tick.
        else setImmediate(() => this.finish(whyDropped(error, this.response?.complete)))
      })
    if (body && request.splitBody) Readable.from(splitCharacters([body])).pipe(outgoing)
    else outgoing.end(body)
    this.listener.sent?.()
  }

  private reportHead({ statusCode: status = 0, rawHeaders }: IncomingMessage): void {
    const at = performance.now()
    const headers = rawHeaders.flatMap((name, index): [string, string][] =>
      index % 2 === 0 ? [[name.toLowerCase(), rawHeaders[index + 1] ?? '']] : [],
    )
    if (!this.over) this.listener.head({ status, headers }, at)
  }

  private read(response: IncomingMessage): void {
    this.response = response
    const compression = compressionsIn(response.headers['content-encoding']).join(', ')
    response
      .on('data', (bytes: Buffer) => {
        if (this.over) return
        if (compression) this.decompress(compression, bytes)
        else this.receive(bytes)
      })
      .on('end', () => this.finish({ reason: 'ended' }))
      .on('error', (error) => setImmediate(() => this.finish(whyDropped(error))))
    this.reportHead(response)
  }

  private decompress(compression: string, bytes: Buffer): void {
    const fail = (detail: string): void => {
      const fix = 'Send the stream uncompressed, with no `Content-Encoding`.'
      this.close({ reason: 'dropped', detail, fix })
    }
    this.decompressor ??= decompressorFor(compression, bytes[0] ?? 0)
      ?.on('data', (plain) => {
        this.receive(plain)
        this.flush()
      })
      .on('error', (error) =>
        fail(`The body cannot be inflated as its \`Content-Encoding\` says: ${messageOf(error)}.`),
      )
    if (this.decompressor) this.decompressor.write(bytes)
    else fail(`The body is compressed with ${quote(compression)}, which Turnscope cannot read.`)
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

  /** Closes once the decompressor has given all that it holds. */
  private finish(ending: Ending): void {
    const { decompressor } = this
    if (!decompressor || decompressor.readableEnded || this.over) this.close(ending)
    else decompressor.on('end', () => this.close(ending)).end()
  }

  private close(ending: Ending): void {
    this.flush()
    if (this.over) return
    this.abort()
    this.listener.close(ending)
  }
}

/** The platform's own headers, but for those that the agent's settings replace. */
export function defaultHeaders(defaults: Record<string, string>, own: readonly Header[]): Header[] {
  return Object.entries(defaults)
    .filter(([name]) => !own.some((header) => header.name.toLowerCase() === name.toLowerCase()))
    .map(([name, value]) => ({ name, value }))
}
