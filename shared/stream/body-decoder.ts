import { fromBase64 } from '../formats/chunk.ts'
import type { ChunkEntry } from '../formats/entries.ts'

/** Decodes chunks to text, even if a chunk ends inside a character. */
export class BodyDecoder {
  sawInvalidBytes = false
  private readonly lenient = new TextDecoder('utf-8', { ignoreBOM: true })
  private readonly strict = new TextDecoder('utf-8', { fatal: true })
  private mayHoldBytes = false
  private started = false

  decode(chunk: ChunkEntry): string {
    if ('text' in chunk) {
      if (chunk.text === '') return ''
      // A text chunk cannot complete a partial character, so any buffered bytes were invalid.
      return this.withoutByteOrderMark(this.mayHoldBytes ? this.flush() + chunk.text : chunk.text)
    }
    this.mayHoldBytes = true
    return this.withoutByteOrderMark(this.read(fromBase64(chunk.base64), true))
  }

  flush(): string {
    this.mayHoldBytes = false
    return this.read(new Uint8Array(), false)
  }

  private read(bytes: Uint8Array, stream: boolean): string {
    try {
      if (!this.sawInvalidBytes) this.strict.decode(bytes, { stream })
    } catch {
      this.sawInvalidBytes = true
    }
    return this.lenient.decode(bytes, { stream })
  }

  private withoutByteOrderMark(text: string): string {
    if (this.started || text === '') return text
    this.started = true
    return text.startsWith('\ufeff') ? text.slice(1) : text
  }
}
