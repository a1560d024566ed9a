import { escapeCiCommands, safeText } from '../output.ts'

const MARGIN = '│ '

/** Long enough for the prefix of any CI command. */
const TAIL_LENGTH = 16

/** Prefixes each line of streamed text, so that no line looks like Turnscope's own output. */
export class QuotedText {
  private tail = ''

  add(piece: string): string {
    const text = `${this.tail ? '' : MARGIN}${safeText(piece).replaceAll('\n', `\n${MARGIN}`)}`
    // A CI command may span two pieces. The `x` stops the tail from matching as a line start.
    const before = `x${this.tail}`
    const printed = escapeCiCommands(before + text).slice(before.length)
    this.tail = (this.tail + printed).slice(-TAIL_LENGTH)
    return printed
  }
}
