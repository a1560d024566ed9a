import { chunkEntry } from '../formats/chunk.ts'
import type { EchoEntry, Entry, RequestEntry } from '../formats/entries.ts'
import type { Recording } from '../formats/recording.ts'
import type { Header } from '../formats/settings.ts'
import { blank } from './blank.ts'
import { bodiesOf } from './bodies.ts'
import { BodyScanner, type Range } from './body-scanner.ts'
import { mapEntryText } from './entry-text.ts'
import {
  echoesByEntry,
  IN_URL,
  knownSecrets,
  type Secret,
  type SecretSource,
} from './known-secrets.ts'
import { byteText, SecretSearch } from './secret-search.ts'
import { urlSecretRanges } from './url-secrets.ts'

export interface Masked extends SecretSource {
  /** In how many places. */
  count: number
}

interface Place {
  secret: Secret
  ranges: Range[]
}

const CREDENTIAL_HEADERS = /^(?:set-cookie|cookie|authorization|proxy-authorization)$/
const LONGEST_ESCAPE = 5

/** Masks secrets in place, byte for byte, so that chunks, frames and findings stay as they were. */
export class Redactor {
  private readonly secrets: Map<string, Secret>
  private readonly search: SecretSearch
  private readonly tally = new Map<string, Masked>()

  /** What one of the recordings gives away is masked in all. `headers` add to what they tell. */
  constructor(recordings: readonly Recording[], headers: readonly Header[] = []) {
    this.secrets = knownSecrets(recordings, headers)
    this.search = new SecretSearch(this.secrets.keys())
  }

  get masked(): Masked[] {
    return [...this.tally.values()]
  }

  text(text: string, noted: Place[] = []): string {
    const found = this.search
      .find(text)
      .filter(({ certain }) => certain)
      .map(({ secret, start, end }) => this.place(secret, [[start, end]]))
    const edits = this.edits(text, noted, found)
    if (edits.length === 0) return text
    const units = text.split('')
    for (const [start, mask] of edits)
      for (let at = 0; at < mask.length; at++) units[start + at] = mask.charAt(at)
    return units.join('')
  }

  file(original: Uint8Array): Uint8Array {
    const bytes = Uint8Array.from(original)
    this.maskBytes(bytes, [], false)
    return bytes
  }

  recording({ header, entries }: Recording): Recording {
    const bodies = bodiesOf(entries)
    const requests = entries.filter((entry) => entry.kind === 'request')
    const echoes = entries.filter((entry) => entry.kind === 'echo').filter(({ field }) => !field)
    const closed = new Set(
      entries.flatMap((entry) => (wasSearchedWhole(entry) ? [entry.turn] : [])),
    )
    for (const request of requests) {
      const body = bodies.get(request.turn)
      const noted = echoes.filter(({ turn }) => turn === request.turn).map(placeOf)
      if (body) this.maskBytes(body.bytes, noted, hasHeaders(request) && !closed.has(request.turn))
    }

    const inTexts = echoesByEntry(entries)
    const redacted = entries.flatMap((entry): Entry[] => {
      if (entry.kind === 'echo') return []
      if (entry.kind !== 'chunk') return [this.entry(entry, inTexts.get(entry) ?? [])]
      const bytes = bodies.get(entry.turn)?.chunks.get(entry) ?? new Uint8Array()
      return [chunkEntry(entry.turn, entry.t, bytes)]
    })
    const { agent, threadId } = header
    return {
      header: {
        ...header,
        threadId: this.text(threadId),
        agent: { ...agent, name: this.text(agent.name), url: this.text(agent.url) },
      },
      entries: redacted,
    }
  }

  private entry(entry: Entry, echoes: readonly EchoEntry[]): Entry {
    const redacted = mapEntryText(entry, (text, field) =>
      this.text(text, echoes.filter((echo) => echo.field === field).map(placeOf)),
    )
    if (redacted.kind !== 'head') return redacted
    const headers = redacted.headers.map(([name, value]): [string, string] => {
      if (!CREDENTIAL_HEADERS.test(name)) return [name, value]
      return [
        name,
        this.text(value, [{ secret: { kind: 'header', name }, ranges: [[0, value.length]] }]),
      ]
    })
    return { ...redacted, headers }
  }

  /** A last line that never ended was never searched for echoes, so all of it goes. */
  private maskBytes(bytes: Uint8Array, noted: Place[], maskUnfinishedLine: boolean): void {
    const scanner = new BodyScanner(this.search)
    const sightings = this.secrets.size > 0 ? [...scanner.feed(bytes), ...scanner.finish()] : []
    const text = byteText(bytes)
    const found = sightings.map(({ secret, ranges }) => this.place(secret, ranges))
    const edits = this.edits(text, noted, found)
    if (maskUnfinishedLine) {
      const start = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1
      edits.push([start, text.slice(start).replace(/(^data: ?)|./gs, (_, field) => field ?? 'x')])
    }
    for (const [start, mask] of edits) {
      for (let at = 0; at < mask.length; at++) bytes[start + at] = mask.charCodeAt(at)
    }
  }

  /** A later edit wins. Those of `found` come last: they know a link's stand-in. */
  private edits(text: string, noted: Place[], found: Place[]): [start: number, mask: string][] {
    const inUrls = urlSecretRanges(text).map((range) => ({ secret: IN_URL, ranges: [range] }))
    const counted = new Set<number>()
    return [...found, ...inUrls, ...noted]
      .flatMap(({ secret, ranges }: Place) => {
        const pieces = ranges.map((range) => text.slice(...range))
        const first = ranges[0]?.[0] ?? 0
        const before = text.slice(Math.max(0, first - LONGEST_ESCAPE), first)
        const mask = blank(pieces.join(''), before, secret.standIn)
        if (!counted.has(first) && mask !== pieces.join('')) this.count(secret)
        let at = 0
        return ranges.map(([start], index): [number, string] => {
          const length = pieces[index]?.length ?? 0
          counted.add(start)
          at += length
          return [start, mask.slice(at - length, at)]
        })
      })
      .reverse()
  }

  private place(secret: string, ranges: Range[]): Place {
    return { secret: this.secrets.get(secret) ?? IN_URL, ranges }
  }

  private count({ kind, name }: SecretSource): void {
    const key = `${kind} ${name}`
    this.tally.set(key, { kind, name, count: (this.tally.get(key)?.count ?? 0) + 1 })
  }
}

function placeOf({ header, ranges }: EchoEntry): Place {
  return { secret: { kind: 'header', name: header }, ranges }
}

function hasHeaders({ headers }: RequestEntry): boolean {
  return headers.some(([, value]) => value === null)
}

function wasSearchedWhole(entry: Entry): entry is Entry & { turn: number } {
  return entry.kind === 'close' && entry.reason !== 'abandoned'
}
