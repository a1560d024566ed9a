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
  /** Of the header or the attached file. */
  name: string
}

export interface Secret extends SecretSource {
  /** What it becomes, where the rules must still see that a link or a key was there. */
  standIn?: string
}

export const IN_URL: SecretSource = { kind: 'url', name: '' }

/** Each one slows the search, and its own place is masked in any case. */
const MAX_SECRETS = 64
const utf8 = new TextDecoder()

/** All that must be masked wherever it shows, by its text. */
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
  const learnt = longestSecrets([...inUrls, ...recordings.flatMap(echoedValues)])
  const echoed = learnt.filter(([, { kind }]) => kind === 'header')
  const secrets = new Map<string, Secret>([...learnt, ...leaks, ...echoed])
  for (const { name, value } of headers) {
    for (const secret of secretsIn(value)) secrets.set(secret, { kind: 'header', name })
  }
  let links = 0
  for (const entry of recordings.flatMap(({ entries }) => withoutChunks(entries))) {
    for (const [secret, name] of entry.kind === 'request' ? linkSecrets(entry.attachments) : []) {
      if (secrets.get(secret)?.standIn) continue
      const standIn = `${++links}-masked-link`.padEnd(secret.length, '-').slice(0, secret.length)
      secrets.set(secret, { kind: 'link', name, standIn })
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
  // In a model's reply only the start of a value shows, which may be a common word.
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

/** Only a block's whole text shows a URL that was cut across deltas. */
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

/** The longest, without the pieces of them that were noted while they were still arriving. */
function longestSecrets(learnt: SecretWithSource[]): SecretWithSource[] {
  const kept: SecretWithSource[] = []
  const rank = ([text, { kind }]: SecretWithSource): number =>
    text.length + (kind === 'header' ? 1e6 : 0)
  for (const secret of learnt.sort((a, b) => rank(b) - rank(a))) {
    if (kept.length < MAX_SECRETS && !kept.some(([text]) => text.includes(secret[0]))) {
      kept.push(secret)
    }
  }
  return kept
}
