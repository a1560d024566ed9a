import { escapeCiCommands, safeText } from '../output.ts'

const MARGIN = '│ '

/** Enough to hold the start of any CI command. */
const TAIL_LENGTH = 16

/** Puts a margin before each line of a text that comes in pieces, so that none looks like ours. */
export class QuotedText {
  private tail = ''

  /** What to print for the next piece. */
  add(piece: string): string {
    const text = `${this.tail ? '' : MARGIN}${safeText(piece).replaceAll('\n', `\n${MARGIN}`)}`
    // A command may be split between pieces. The `x` keeps the tail from being the start of a line.
    const before = `x${this.tail}`
    const printed = escapeCiCommands(before + text).slice(before.length)
    this.tail = (this.tail + printed).slice(-TAIL_LENGTH)
    return printed
  }
}
