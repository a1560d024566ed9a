import { BodyScanner, type Range } from '../../../shared/export/body-scanner.ts'
import { secretsIn } from '../../../shared/export/echoes.ts'
import { SecretSearch } from '../../../shared/export/secret-search.ts'
import type { Header } from '../../../shared/formats/settings.ts'
import { SHORTEST_MASKED } from '../calls/mask.ts'

export interface MaskedLines {
  text: string
  /** What still shows of a secret, for an export to mask. */
  echoes: { header: string; ranges: Range[] }[]
}

/**
 * Hides keys and header values in a model's reply before it is logged. A secret that arrives token
 * by token is hidden only from the point where it cannot be a coincidence, since waiting would
 * delay other tokens.
 */
export class ReplyMasker {
  private readonly headerOf: Map<string, string>
  private readonly scanner: BodyScanner
  /** The starts of the ranges that were dealt with. A long secret is sighted anew with each token. */
  private readonly seen = new Set<number>()
  private offset = 0

  constructor(secrets: readonly Header[]) {
    this.headerOf = new Map(
      secrets.flatMap(({ name, value }) => secretsIn(value).map((it) => [it, name] as const)),
    )
    this.scanner = new BodyScanner(new SecretSearch(this.headerOf.keys()))
  }

  /** Takes whole lines, or the end of the body. */
  mask(lines: string): MaskedLines {
    if (this.headerOf.size === 0) return { text: lines, echoes: [] }
    const bytes = Buffer.from(lines)
    const { offset } = this
    this.offset += bytes.length
    const echoes: MaskedLines['echoes'] = []
    for (const { secret, ranges } of [...this.scanner.feed(bytes), ...this.scanner.finish()]) {
      const showing: Range[] = []
      for (const [start, end] of ranges) {
        if (start >= offset && secret.length >= SHORTEST_MASKED) {
          bytes.fill('*', start - offset, end - offset)
        } else if (!this.seen.has(start)) showing.push([start, end])
        this.seen.add(start)
      }
      const header = this.headerOf.get(secret) ?? ''
      if (showing.length > 0) echoes.push({ header, ranges: showing })
    }
    return { text: bytes.toString(), echoes }
  }
}
