import type { ChunkEntry } from '../formats/entries.ts'
import { BodyDecoder } from '../stream/body-decoder.ts'

const MAX_CHARACTERS = 64 * 1024

/** Keeps the start of a response body that is not a stream, such as an error page. */
export class UncheckedBody {
  text = ''
  private readonly decoder = new BodyDecoder()

  chunk(chunk: ChunkEntry): void {
    if (this.text.length >= MAX_CHARACTERS) return
    this.text = (this.text + this.decoder.decode(chunk)).slice(0, MAX_CHARACTERS)
  }
}
