import { chunkEntry } from '../../formats/chunk.ts'
import type { ChunkEntry, Entry } from '../../formats/entries.ts'
import type { Recording } from '../../formats/recording.ts'
import { BodyDecoder } from '../../stream/body-decoder.ts'
import { bodiesOf } from '../bodies.ts'
import { applyEdits, applyEditsToPieces, type Edit } from './edits.ts'
import { maskLetters } from './letters.ts'
import { Masker } from './masker.ts'
import { isIdentifier } from './structure.ts'

const utf8 = new TextEncoder()

/** Masks all that the user and the agent said. Frames, chunks, times and findings stay. */
export function maskRecording({ header, entries }: Recording): Recording {
  const masker = new Masker()
  const chunks = new Map<Entry, Entry>()
  const refusals = entries
    .filter((entry) => entry.kind === 'head')
    .filter(({ status }) => status === 400 || status === 422)
  for (const [turn, body] of bodiesOf(entries)) {
    const refused = refusals.some((head) => head.turn === turn)
    const mask = (text: string): Edit[] => (refused ? masker.complaint(text) : masker.frames(text))
    for (const [chunk, masked] of maskBody([...body.chunks.keys()], mask)) chunks.set(chunk, masked)
  }
  return { header, entries: entries.map((entry) => chunks.get(entry) ?? maskEntry(entry, masker)) }
}

function maskBody(
  chunks: ChunkEntry[],
  mask: (text: string) => Edit[],
): [ChunkEntry, ChunkEntry][] {
  const decoder = new BodyDecoder()
  const texts = chunks.map((chunk) => decoder.decode(chunk))
  texts.push(`${texts.pop()}${decoder.flush()}`)
  const masked = applyEditsToPieces(texts, mask(texts.join('')))
  return chunks.map((chunk, index) => {
    const { turn, t } = chunk
    const text = masked[index] ?? ''
    const invalid = decoder.sawInvalidBytes && text.includes('\ufffd')
    return [
      chunk,
      invalid ? chunkEntry(turn, t, withInvalidBytes(text)) : { kind: 'chunk', turn, t, text },
    ]
  })
}

/** Bytes that were no UTF-8 are a finding, so they must stay invalid. */
function withInvalidBytes(text: string): Uint8Array {
  return Uint8Array.from(
    text.split('\ufffd').flatMap((part) => [0xff, ...utf8.encode(part)]),
  ).slice(1)
}

function maskEntry(entry: Entry, masker: Masker): Entry {
  const id = (text: string): string => (isIdentifier(text) ? text : masker.aliases.text(text))
  switch (entry.kind) {
    case 'title':
      return { ...entry, title: maskLetters(entry.title) }
    case 'request': {
      const body = JSON.stringify(entry.body)
      return {
        ...entry,
        text: maskLetters(entry.text),
        notices: entry.notices.map((notice) => maskLetters(notice)),
        attachments: entry.attachments.map((file) => ({ ...file, name: maskLetters(file.name) })),
        body: JSON.parse(applyEdits(body, masker.frames(body))),
      }
    }
    case 'download':
    case 'expire':
      return { ...entry, name: maskLetters(entry.name) }
    case 'policy':
      return { ...entry, interruptId: id(entry.interruptId) }
    case 'reply': {
      const interruptId = id(entry.interruptId)
      if ('decision' in entry) return { ...entry, interruptId }
      const value = JSON.stringify(entry.value)
      return { ...entry, interruptId, value: JSON.parse(applyEdits(value, masker.data(value, 1))) }
    }
    default:
      return entry
  }
}
