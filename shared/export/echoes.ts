import { chunkBytes, fromBase64 } from '../formats/chunk.ts'
import type { EchoEntry, Entry, TurnEntry } from '../formats/entries.ts'
import type { Header } from '../formats/settings.ts'
import { BodyScanner, type Occurrence, type Range } from './body-scanner.ts'
import { mapEntryText } from './entry-text.ts'
import { SecretSearch } from './secret-search.ts'
import { canBeSecret } from './vocabulary.ts'

/** Takes each entry of a turn as it is logged, and returns the `echo` entries to log after it. */
export type FindEchoes = (entry: Entry) => readonly EchoEntry[]

const NONE: readonly EchoEntry[] = []
const utf8 = new TextDecoder()

/**
 * Records where header values appear, so that an export can mask them without knowing them. It
 * works entry by entry, because a running or killed turn may also be exported.
 */
export function createEchoFinder(headers: readonly Header[]): FindEchoes {
  const headerOf = new Map(
    headers.flatMap(({ name, value }) => secretsIn(value).map((secret) => [secret, name] as const)),
  )
  if (headerOf.size === 0) return () => NONE
  const search = new SecretSearch(headerOf.keys())
  const body = new BodyScanner(search)
  /** The range of the latest occurrence that spans several deltas. */
  let lastRange: Range = [-1, -1]

  function echo({ turn, t }: TurnEntry, { secret, ranges }: Occurrence): EchoEntry {
    return { kind: 'echo', turn, t, header: headerOf.get(secret) ?? '', ranges }
  }

  // A long value that arrives a few letters at a time is reported again with each delta.
  function newPart({ secret, ranges }: Occurrence): Occurrence {
    const [start, end] = [ranges[0]?.[0] ?? 0, ranges.at(-1)?.[1] ?? 0]
    if (ranges.length === 1) return { secret, ranges }
    const logged = start === lastRange[0] ? lastRange[1] : 0
    const length = ranges.reduce((sum, [from, to]) => sum + to - from, 0)
    lastRange = [start, end]
    return {
      secret,
      ranges: length >= secret.length ? ranges : ranges.filter(([, to]) => to > logged),
    }
  }

  return (entry) => {
    if (entry.kind === 'title' || entry.kind === 'echo') return NONE
    if (entry.kind === 'chunk') {
      return body.feed(chunkBytes(entry)).map((found) => echo(entry, newPart(found)))
    }
    const echoes = (entry.kind === 'close' ? body.finish() : []).map((found) => echo(entry, found))
    mapEntryText(entry, (text, field) => {
      for (const { secret, start, end, certain } of search.find(text)) {
        if (certain) echoes.push({ ...echo(entry, { secret, ranges: [[start, end]] }), field })
      }
      return text
    })
    return echoes
  }
}

/** The secrets in a header: its value without the scheme, and any part that is a key by itself. */
export function secretsIn(value: string): string[] {
  const [, scheme = '', rest = ''] = /^(?:(bearer|basic|token) +)?(.*)$/is.exec(value.trim()) ?? []
  const parts = rest.split(/[\s;,="]+/).filter((part) => part.length >= (/\d/.test(part) ? 8 : 16))
  const whole = canBeSecret(rest) ? rest : value.trim()
  const login = scheme.toLowerCase() === 'basic' ? decodeLogin(rest) : []
  return [...new Set([whole, ...parts, ...login])].filter(canBeSecret)
}

function decodeLogin(base64: string): string[] {
  try {
    const login = utf8.decode(fromBase64(base64))
    return [login, login.slice(login.indexOf(':') + 1)]
  } catch {
    return []
  }
}
