import { placesInTraces } from '../rules/content/stack-traces.ts'
import { type FoundSecret, findSecrets, MASK } from '../secrets.ts'
import type { Turn } from '../turn/turn.ts'
import type { Range } from './body-scanner.ts'

// What `internals-leaked` finds, inside code too. The masks keep its shape, so the finding stays.

interface Leak {
  kind: 'key' | 'url' | 'trace'
  name: ''
  standIn?: string
}

const SHORTEST_PLACE = 8
/** Each one slows the search. A key that is not cut across deltas is masked in any case. */
const MAX_PER_KIND = 256

function leakOf({ kind, text, publicLength }: FoundSecret): Leak {
  const prefix = kind === 'key' ? text.slice(0, publicLength) : 'x:'
  // Without a prefix, only the repeated mask shows that this was a key.
  const filler = prefix ? 'x' : MASK
  const standIn = `${prefix}${MASK}`.padEnd(text.length, filler).slice(0, text.length)
  return { kind: kind === 'key' ? 'key' : 'url', name: '', standIn }
}

const realSecrets = (text: string): FoundSecret[] =>
  findSecrets(text).filter(({ isExample }) => !isExample)

export function leaksInPlace(text: string, offset = 0): { secret: Leak; ranges: Range[] }[] {
  return realSecrets(text).map((found) => ({
    secret: leakOf(found),
    ranges: [[offset + found.start, offset + found.start + found.text.length]],
  }))
}

/** What came in pieces, put together, and what the model was sent. */
export function wholeTexts(turns: readonly Turn[]): string[] {
  return turns.flatMap(({ blocks, error, model }) => [
    ...blocks.flatMap(({ text, result }) => [text, result?.content ?? '']),
    error?.message ?? '',
    ...model.calls.flatMap(({ prompt, reply }) => [
      ...(prompt?.messages.map(({ text }) => text) ?? []),
      reply.text,
      reply.reasoning,
      ...reply.toolCalls.map((call) => call.arguments),
    ]),
    model.output.map(({ text }) => text).join('\n'),
  ])
}

/** By their text, which only a whole block shows. */
export function leaksIn(turns: readonly Turn[]): [string, Leak][] {
  const texts = wholeTexts(turns)
  const secrets = new Map(texts.flatMap(realSecrets).map((found) => [found.text, leakOf(found)]))
  const places = new Set(
    texts
      .flatMap(placesInTraces)
      // A tool's result may have its backslashes escaped.
      .map((place) => place.replace(/\\+/g, '\\'))
      .filter((place) => place.length >= SHORTEST_PLACE && /[/\\.]/.test(place)),
  )
  return [
    ...[...places]
      .slice(0, MAX_PER_KIND)
      .map((place): [string, Leak] => [place, { kind: 'trace', name: '' }]),
    ...[...secrets].slice(0, MAX_PER_KIND),
  ]
}
