import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import type { ModelCloseReason, ModelEntry } from '../../../shared/formats/model-entries.ts'
import type { WatchedTurn } from '../recent-turns.ts'
import type { ProviderKeys } from './keys.ts'

type Fact<Each = ModelEntry> = Each extends ModelEntry ? Omit<Each, 'turn' | 't' | 'call'> : never

/** Logs one call in each turn that it may belong to. */
export class CallLog {
  private closed = false
  private readonly decoder = new TextDecoder('utf-8', { ignoreBOM: true })
  private binary = false
  /** An error's body is logged whole, since it may quote the key across two reads. */
  private errorBody: string | null = null
  private bytes = 0

  constructor(
    readonly call: number,
    readonly turns: readonly WatchedTurn[],
    private readonly keys: ProviderKeys,
  ) {}

  mask(text: string): string {
    return this.keys.mask(text, this.turns[0]?.headers ?? [])
  }

  write(fact: Fact): void {
    if (this.closed) return
    for (const turn of this.turns) {
      turn.log([{ ...fact, turn: turn.view.number, t: turn.now(), call: this.call }])
    }
  }

  head(status: number, contentType: string): void {
    this.binary = !/^text\/|json|^$/i.test(contentType)
    if (status >= 400) this.errorBody = ''
    this.write({ kind: 'model-head', status, contentType })
  }

  chunk(bytes: Uint8Array): void {
    this.bytes += bytes.length
    if (this.bytes > SIZE_LIMITS.turnBytes) {
      throw new Error("The reply is larger than Turnscope's own limit for a turn.")
    }
    if (this.binary) {
      this.write({ kind: 'model-chunk', base64: Buffer.from(bytes).toString('base64') })
      return
    }
    const text = this.decoder.decode(bytes, { stream: true })
    if (this.errorBody !== null) this.errorBody += text
    else if (text) this.write({ kind: 'model-chunk', text: this.mask(text) })
  }

  /** Only the first counts. */
  close(reason: ModelCloseReason, detail?: string): void {
    if (this.errorBody) this.write({ kind: 'model-chunk', text: this.mask(this.errorBody) })
    this.write({ kind: 'model-close', reason, detail: detail && this.mask(detail) })
    this.closed = true
  }
}
