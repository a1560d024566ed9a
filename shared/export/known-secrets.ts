import type { EchoEntry, Entry } from '../formats/entries.ts'
import type { RecordingSource } from '../formats/recording.ts'
import type { Header } from '../formats/settings.ts'
import { linkSecrets } from '../turn/links.ts'
import { foldRecording } from '../turn/thread-fold.ts'
import type { Thread, Turn } from '../turn/turn.ts'
import { bodiesOf, withoutChunks } from './bodies.ts'
import { secretsIn } from './echoes.ts'
import { mapEntryText } from './entry-text.ts'
import { leaksIn, wholeTexts } from './leaks.ts'
import { addressSecrets, urlSecretRanges } from './url-secrets.ts'
import { canBeSecret } from './vocabulary.ts'

export interface SecretSource {
  kind: 'header' | 'link' | 'url' | 'key' | 'trace'
  /** The name of the header or the attached file. */
  name: string
}

export interface Secret extends SecretSource {
  /** The replacement text, if the rules must still detect that a link or a key was there. */
  placeholder?: string
}

export const IN_URL: SecretSource = { kind: 'url', name: '' }

/** Each secret slows the search. Beyond the limit, a secret is masked only where it was found. */
const MAX_SECRETS = 64
const utf8 = new TextDecoder()

/** The secrets to mask wherever they appear, keyed by their text. */
export function knownSecrets(
  recordings: readonly RecordingSource[],
  headers: readonly Header[],
  onFolded?: (thread: Thread) => void,
): Map<string, Secret> {
  const inUrls: SecretWithSource[] = []
  const leaks: [string, Secret][] = []
  for (const recording of recordings) {
    const thread = foldRecording(recording)
    const { turns } = thread
    onFolded?.(thread)
    inUrls.push(...longestSecrets(secretsInUrls(recording.header.agent.url, turns)))
    leaks.push(...leaksIn(turns))
  }
  const found = longestSecrets([...inUrls, ...recordings.flatMap(echoedValues)])
  const echoed = found.filter(([, { kind }]) => kind === 'header')
  const secrets = new Map<string, Secret>([...found, ...leaks, ...echoed])
  for (const { name, value } of headers) {
    for (const secret of secretsIn(value)) secrets.set(secret, { kind: 'header', name })
  }
  let links = 0
  for (const entry of recordings.flatMap(({ entries }) => withoutChunks(entries))) {
    for (const [secret, name] of entry.kind === 'request' ? linkSecrets(entry.attachments) : []) {
      if (secrets.get(secret)?.placeholder) continue
      const placeholder = `${++links}-masked-link`
        .padEnd(secret.length, '-')
        .slice(0, secret.length)
      secrets.set(secret, { kind: 'link', name, placeholder })
    }
  }
  return secrets
}

/** The echoes that point into another entry's text, by that entry. */
export function echoesByEntry(entries: readonly Entry[]): Map<Entry, EchoEntry[]> {
  const echoes = new Map<Entry, EchoEntry[]>()
  const latest = new Map<number, Entry>()
  for (const entry of entries) {
    if (entry.kind === 'title') continue
    if (entry.kind !== 'echo') latest.set(entry.turn, entry)
    const subject = entry.kind === 'echo' && entry.field && latest.get(entry.turn)
    if (!subject) continue
    if (!echoes.has(subject)) echoes.set(subject, [])
    echoes.get(subject)?.push(entry)
  }
  return echoes
}

type SecretWithSource = [text: string, source: SecretSource]

export function echoedValues({ entries }: RecordingSource): SecretWithSource[] {
  const values = new Map<string, string>()
  const rest = withoutChunks(entries)
  for (const [entry, echoes] of echoesByEntry(rest)) {
    mapEntryText(entry, (text, field) => {
      for (const echo of echoes) {
        if (echo.field === field) values.set(text.slice(...(echo.ranges[0] ?? [0, 0])), echo.header)
      }
      return text
    })
  }
  // A model's reply contains only the start of a value, which may be a common word, so skip it.
  const inBodies = rest
    .filter((entry) => entry.kind === 'echo')
    .filter(({ field, call }) => !field && !call)
  const bodies = inBodies.length > 0 ? bodiesOf(entries) : undefined
  for (const { turn, ranges, header } of inBodies) {
    const bytes = bodies?.get(turn)
    values.set(ranges.map((range) => utf8.decode(bytes?.subarray(...range))).join(''), header)
  }
  return [...values].flatMap(([written, name]) =>
    secretsIn(unescaped(written)).map(
      (secret): SecretWithSource => [secret, { kind: 'header', name }],
    ),
  )
}

/** Searches the whole text of each block, because a URL may be split across deltas. */
function secretsInUrls(agentUrl: string, turns: readonly Turn[]): SecretWithSource[] {
  const addresses = [agentUrl, ...turns.map(({ request }) => request.url)]
  const streamed = wholeTexts(turns)
    .flatMap((text) => urlSecretRanges(text).map((range) => text.slice(...range)))
    .filter((secret) => secret.length >= 8)
  return [...addresses.flatMap(addressSecrets), ...streamed]
    .map(unescaped)
    .filter(canBeSecret)
    .map((secret) => [secret, IN_URL])
}

function unescaped(written: string): string {
  const character = (_: string, code: string): string => String.fromCharCode(parseInt(code, 16))
  return written
    .replace(/\\+u([\da-f]{4})/gi, character)
    .replace(/\\+([/"'\\])/g, '$1')
    .replace(/%([2-7][\da-f])/gi, character)
}

/** The longest secrets, without the partial copies that were recorded while they were streaming. */
function longestSecrets(found: SecretWithSource[]): SecretWithSource[] {
  const kept: SecretWithSource[] = []
  const rank = ([text, { kind }]: SecretWithSource): number =>
    text.length + (kind === 'header' ? 1e6 : 0)
  for (const secret of found.sort((a, b) => rank(b) - rank(a))) {
    if (kept.length < MAX_SECRETS && !kept.some(([text]) => text.includes(secret[0]))) {
      kept.push(secret)
    }
  }
  return kept
}
