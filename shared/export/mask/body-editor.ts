import { chunkEntry } from '../../formats/chunk.ts'
import type { ChunkEntry } from '../../formats/entries.ts'
import { BodyDecoder } from '../../stream/body-decoder.ts'
import { pieceEditor } from './edits.ts'
import type { MaskText } from './stream.ts'

const BATCH_CHARACTERS = 32 * 1024
/** Matches up to the last line that starts a frame. No token crosses that boundary. */
const UP_TO_LAST_FRAME = /^.*[\r\n](?=data: ?\{)/s
const utf8 = new TextEncoder()

/** Edits a response body in batches of whole frames, and keeps the chunk boundaries. */
export class BodyEditor {
  private readonly decoder = new BodyDecoder()
  private waiting: { chunk: ChunkEntry; text: string }[] = []
  /** The number of characters at the end of `waiting` that are not edited yet. */
  private unedited = 0
  private batch = BATCH_CHARACTERS

  constructor(
    private chunksLeft: number,
    private readonly mask: MaskText,
  ) {}

  /** Returns the chunks that are now finished, each with its edited copy. */
  push(chunk: ChunkEntry): [ChunkEntry, ChunkEntry][] {
    const isLast = --this.chunksLeft === 0
    const text = this.decoder.decode(chunk) + (isLast ? this.decoder.flush() : '')
    this.waiting.push({ chunk, text })
    this.unedited += text.length
    if (!isLast && this.unedited < this.batch) return []

    const joined = this.waiting.map((piece) => piece.text).join('')
    const from = joined.length - this.unedited
    const fresh = joined.slice(from)
    const frames = isLast ? fresh : (UP_TO_LAST_FRAME.exec(fresh)?.[0] ?? '')
    const edits = this.mask(frames, isLast).map(({ start, end, text }) => {
      return { start: from + start, end: from + end, text }
    })
    this.unedited -= frames.length
    // Doubling keeps the time linear where a frame is far longer than a batch.
    this.batch = Math.max(BATCH_CHARACTERS, 2 * this.unedited)

    const next = pieceEditor(joined, edits)
    const finished: [ChunkEntry, ChunkEntry][] = []
    let end = 0
    for (const piece of this.waiting) {
      end += piece.text.length
      piece.text = next(piece.text.length)
      if (end <= from + frames.length)
        finished.push([piece.chunk, this.copy(piece.chunk, piece.text)])
    }
    this.waiting = this.waiting.slice(finished.length)
    return finished
  }

  /** Bytes that were not UTF-8 are a finding, so they must stay invalid. */
  private copy({ turn, t }: ChunkEntry, text: string): ChunkEntry {
    const isValid = !this.decoder.sawInvalidBytes || !text.includes('\ufffd')
    if (isValid) return { kind: 'chunk', turn, t, text }
    const bytes = text.split('\ufffd').flatMap((part) => [0xff, ...utf8.encode(part)])
    return chunkEntry(turn, t, Uint8Array.from(bytes).slice(1))
  }
}
