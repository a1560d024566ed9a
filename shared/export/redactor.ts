import type { EchoEntry, Entry, RequestEntry } from '../formats/entries.ts'
import type { RecordingSource } from '../formats/recording.ts'
import type { Header } from '../formats/settings.ts'
import type { Thread } from '../turn/turn.ts'
import { blank } from './blank.ts'
import {
  bodiesOf,
  bodyCursor,
  bodyKey,
  bytesOf,
  isChunk,
  withBytes,
  withoutChunks,
} from './bodies.ts'
import { BodyScanner, type Occurrence, type Range } from './body-scanner.ts'
import { mapEntryText } from './entry-text.ts'
import {
  echoesByEntry,
  IN_URL,
  knownSecrets,
  type Secret,
  type SecretSource,
} from './known-secrets.ts'
import { leaksInPlace } from './leaks.ts'
import { byteText, SecretSearch } from './secret-search.ts'
import { urlSecretRanges } from './url-secrets.ts'

export interface Masked extends SecretSource {
  /** The number of places where the secret was masked. */
  count: number
}

interface SecretLocation {
  secret: Secret
  ranges: Range[]
}

const CREDENTIAL_HEADERS = /^(?:set-cookie|cookie|authorization|proxy-authorization)$/
const LONGEST_ESCAPE = 5
const SLICE_BYTES = 64 * 1024
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13]

/** Masks secrets in place, byte for byte, so that chunks, frames and findings stay as they were. */
export class Redactor {
  private readonly secrets: Map<string, Secret>
  private readonly search: SecretSearch
  private readonly counts = new Map<string, Masked>()

  /**
   * A secret found in one recording is masked in all of them. `headers` adds more secrets.
   * The search folds each recording, and `onFolded` saves the caller a second fold.
   */
  constructor(
    recordings: readonly RecordingSource[],
    headers: readonly Header[] = [],
    onFolded?: (thread: Thread) => void,
  ) {
    this.secrets = knownSecrets(recordings, headers, onFolded)
    this.search = new SecretSearch(this.secrets.keys())
  }

  get masked(): Masked[] {
    return [...this.counts.values()]
  }

  text(text: string, recorded: SecretLocation[] = []): string {
    const found = this.search
      .find(text)
      .filter(({ certain }) => certain)
      .map(({ secret, start, end }) => this.locate(secret, [[start, end]]))
    const edits = this.edits(
      (...range) => text.slice(...range),
      [...found, ...findByPattern(text), ...recorded],
    )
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

  /** Reads the recording immediately. Only bodies that were changed stay in memory. */
  recording({ header, entries }: RecordingSource): RecordingSource {
    const bodies = bodiesOf(entries)
    const rest = withoutChunks(entries)
    const echoes = rest.filter((entry) => entry.kind === 'echo').filter(({ field }) => !field)
    const closed = new Set(rest.flatMap((entry) => (wasSearchedWhole(entry) ? [entry.turn] : [])))
    const requests = rest.filter((entry) => entry.kind === 'request')
    const cut = new Set(
      requests.filter((it) => hasHeaders(it) && !closed.has(it.turn)).map(bodyKey),
    )
    for (const [key, body] of bodies) {
      const recorded = echoes.filter((echo) => bodyKey(echo) === key).map(locationOf)
      if (!this.maskBytes(body, recorded, cut.has(key))) bodies.delete(key)
    }

    const inTexts = echoesByEntry(rest)
    const maskedRest = rest.map((entry) =>
      entry.kind === 'echo' ? null : this.entry(entry, inTexts.get(entry) ?? []),
    )
    function* redacted(): Generator<Entry> {
      const next = bodyCursor(bodies)
      let index = 0
      for (const entry of entries) {
        if (!isChunk(entry)) {
          const masked = maskedRest[index++]
          if (masked) yield masked
        } else if (!bodies.has(bodyKey(entry))) yield entry
        else yield withBytes(entry, next(bodyKey(entry), bytesOf(entry).length))
      }
    }
    const { agent, threadId } = header
    return {
      header: {
        ...header,
        threadId: this.text(threadId),
        agent: { ...agent, name: this.text(agent.name), url: this.text(agent.url) },
      },
      entries: { [Symbol.iterator]: redacted },
    }
  }

  private entry(entry: Entry, echoes: readonly EchoEntry[]): Entry {
    const redacted = mapEntryText(entry, (text, field) =>
      this.text(text, echoes.filter((echo) => echo.field === field).map(locationOf)),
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

  /**
   * Returns whether it masked anything. An unterminated last line was never searched for echoes, so
   * `maskUnfinishedLine` masks all of it.
   */
  private maskBytes(
    bytes: Uint8Array,
    recorded: SecretLocation[],
    maskUnfinishedLine: boolean,
  ): boolean {
    const read = (start: number, end: number): string => byteText(bytes.subarray(start, end))
    const scanner = new BodyScanner(this.search)
    const occurrences: Occurrence[][] = []
    const byPattern: SecretLocation[][] = []
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf(LINE_FEED, start + SLICE_BYTES) + 1 || bytes.length
      if (this.secrets.size > 0) occurrences.push(scanner.feed(bytes.subarray(start, end)))
      byPattern.push(findByPattern(read(start, end), start))
    }
    const found = [...occurrences.flat(), ...scanner.finish()].map(({ secret, ranges }) =>
      this.locate(secret, ranges),
    )
    const edits = this.edits(read, [...found, ...byPattern.flat(), ...recorded])
    if (maskUnfinishedLine) {
      const start = Math.max(bytes.lastIndexOf(LINE_FEED), bytes.lastIndexOf(CARRIAGE_RETURN)) + 1
      const line = read(start, bytes.length)
      edits.push([start, (/^data: ?/.exec(line)?.[0] ?? '').padEnd(line.length, 'x')])
    }
    for (const [start, mask] of edits) {
      for (let at = 0; at < mask.length; at++) bytes[start + at] = mask.charCodeAt(at)
    }
    return edits.length > 0
  }

  /** If locations overlap, the first one wins. Callers list those with a placeholder first. */
  private edits(
    read: (...range: Range) => string,
    locations: SecretLocation[],
  ): [start: number, mask: string][] {
    const counted = new Set<number>()
    return locations
      .flatMap(({ secret, ranges }: SecretLocation) => {
        const pieces = ranges.map((range) => read(...range))
        const first = ranges[0]?.[0] ?? 0
        const before = read(Math.max(0, first - LONGEST_ESCAPE), first)
        const mask = blank(pieces.join(''), before, secret.placeholder)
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

  private locate(secret: string, ranges: Range[]): SecretLocation {
    return { secret: this.secrets.get(secret) ?? IN_URL, ranges }
  }

  private count({ kind, name }: SecretSource): void {
    const key = `${kind} ${name}`
    this.counts.set(key, { kind, name, count: (this.counts.get(key)?.count ?? 0) + 1 })
  }
}

function findByPattern(text: string, offset = 0): SecretLocation[] {
  const inUrls = urlSecretRanges(text).map(
    ([start, end]): SecretLocation => ({
      secret: IN_URL,
      ranges: [[offset + start, offset + end]],
    }),
  )
  return [...leaksInPlace(text, offset), ...inUrls]
}

function locationOf({ header, ranges }: EchoEntry): SecretLocation {
  return { secret: { kind: 'header', name: header }, ranges }
}

function hasHeaders({ headers }: RequestEntry): boolean {
  return headers.some(([, value]) => value === null)
}

function wasSearchedWhole(entry: Entry): entry is Entry & { turn: number } {
  return entry.kind === 'close' && entry.reason !== 'abandoned'
}
