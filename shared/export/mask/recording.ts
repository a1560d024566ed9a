import type { Entry } from '../../formats/entries.ts'
import type { RecordingSource } from '../../formats/recording.ts'
import { BodyEditor } from './body-editor.ts'
import { applyEdits } from './edits.ts'
import { maskLetters } from './letters.ts'
import { keepValidationError, Masker } from './masker.ts'
import { maskModelEntries } from './model.ts'
import { type MaskText, StreamMasker } from './stream.ts'
import { isIdentifier } from './structure.ts'

interface Body {
  chunks: number
  stream: StreamMasker
}

/** Masks all text from the user and the agent. Frames, chunks, times and findings are kept. */
export function maskRecording({ header, entries }: RecordingSource): RecordingSource {
  const masker = new Masker()
  const bodies = new Map<number, Body>()
  const rejectedTurns = new Set<number>()
  for (const entry of entries) {
    if (entry.kind === 'head' && [400, 422].includes(entry.status)) rejectedTurns.add(entry.turn)
    if (entry.kind !== 'chunk') continue
    const body = bodies.get(entry.turn) ?? { chunks: 0, stream: new StreamMasker(masker) }
    bodies.set(entry.turn, body)
    body.chunks++
  }

  function* edited(maskOf: (stream: StreamMasker, turn: number) => MaskText): Generator<Entry> {
    const editors = new Map<number, BodyEditor>()
    for (const [turn, { chunks, stream }] of bodies) {
      editors.set(turn, new BodyEditor(chunks, maskOf(stream, turn)))
    }
    // A chunk is buffered until its frame ends. Later entries are buffered too, to keep the order.
    let waiting: Entry[] = []
    const finished = new Map<Entry, Entry>()
    for (const entry of entries) {
      waiting.push(entry)
      const editor = entry.kind === 'chunk' && editors.get(entry.turn)?.push(entry)
      for (const [chunk, copy] of editor || []) finished.set(chunk, copy)
      let emitted = 0
      for (const next of waiting) {
        if (next.kind === 'chunk' && !finished.has(next)) break
        yield finished.get(next) ?? next
        finished.delete(next)
        emitted++
      }
      if (emitted > 0) waiting = waiting.slice(emitted)
    }
  }

  const learning = edited((stream) => (text, isLast) => {
    stream.learn(text, isLast)
    return []
  })
  while (!learning.next().done);

  function* masked(): Generator<Entry> {
    const withMaskedBodies = edited((stream, turn) => {
      const mask = stream.start()
      return rejectedTurns.has(turn)
        ? (text) => mask(text).map((edit) => keepValidationError(text, edit))
        : mask
    })
    for (const entry of maskModelEntries(withMaskedBodies)) yield maskEntry(entry, masker)
  }
  return { header, entries: { [Symbol.iterator]: masked } }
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
