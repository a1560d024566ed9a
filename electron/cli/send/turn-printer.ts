import type { Header } from '../../../shared/api/types.ts'
import { truncate } from '../../../shared/text.ts'
import {
  type Block,
  LONG_TEXT,
  type Row,
  type ThreadView,
  type TurnView,
} from '../../../shared/turn/view.ts'
import { maskerFor } from '../../platform/calls/mask.ts'
import { paint, print, safeLine, safeText } from '../output.ts'
import { turnHeading, verdictLines } from '../verdict.ts'
import { pauseLines } from './pause-lines.ts'

const PRINT_EVERY_MS = 30
const LONGEST_DETAIL = 200

/** Prints turns as they arrive, from a timer: a slow terminal delays no arrival time. */
export class TurnPrinter {
  private readonly mask: (text: string) => string
  /** The end of a growing text waits, since it may be the start of a header value. */
  private readonly heldBack: number
  private readonly timer = setInterval(() => this.advance(), PRINT_EVERY_MS)
  private readonly printedText = new Map<Block, number>()
  private readonly openCalls = new Set<Block>()
  /** The message or reasoning whose line is open. */
  private flowing: Block | null = null
  private row = 0

  /** `next` is the index of the first turn to print. */
  constructor(
    private readonly thread: ThreadView,
    private next: number,
    headers: readonly Header[],
  ) {
    this.mask = maskerFor(headers)
    this.heldBack = Math.max(0, ...headers.map(({ value }) => value.length))
  }

  finish(): void {
    clearInterval(this.timer)
    this.advance(true)
  }

  /** A turn's verdict waits for the next turn or the end: a reply or a late download belongs in it. */
  private advance(finishing = false): void {
    for (let turn = this.thread.turns[this.next]; turn; turn = this.thread.turns[this.next]) {
      if (this.row === 0) print(turnHeading(turn))
      for (; this.row < turn.rows.length; this.row++) this.show(turn, turn.rows[this.row] as Row)
      if (this.flowing) this.flow(this.flowing)
      const last = turn === this.thread.turns.at(-1)
      if (last && !finishing) return
      this.conclude(turn)
      if (!last) print('')
      this.next++
      this.row = 0
    }
  }

  private show(turn: TurnView, row: Row): void {
    // A call that came in chunks has no frame of its own for its end.
    for (const call of this.openCalls) if (call.end === row) this.showCall(call)
    const { block } = row
    if (block && row.type === 'MESSAGES_SNAPSHOT') {
      this.showSnapshot(turn, row)
    } else if (block?.kind === 'text' || block?.kind === 'reasoning') {
      if (row.textEnd < 0 || block === this.flowing) return
      this.endFlow()
      this.flowing = block
    } else if (row.kind === 'download') this.aside(`↓ ${row.raw}: ${row.type}`)
    else if (row.origin === 'user' && row.type === 'Stop') this.aside('■ Stop')
    else if (block?.result?.row === row) {
      const { status, content } = block.result
      this.aside(`← ${block.name}${status === 'ok' ? '' : ` (${status})`}: ${this.brief(content)}`)
    } else if (block?.kind === 'tool') {
      if (block.start === row) this.openCalls.add(block)
    } else if (block?.start === row) this.aside(`· ${block.name}`)
  }

  private showCall(call: Block): void {
    this.openCalls.delete(call)
    this.aside(`→ ${call.name}(${this.brief(call.text)})`)
  }

  private showSnapshot({ blocks }: TurnView, row: Row): void {
    this.aside(`· ${row.type}`)
    for (const block of blocks.filter(({ start }) => start === row)) {
      this.endFlow()
      if (block.kind === 'tool') this.showCall(block)
      else this.flowing = block
    }
  }

  private brief(text: string): string {
    return truncate(this.mask(text), LONGEST_DETAIL)
  }

  private get flooded(): boolean {
    return this.thread.turns[this.next]?.close?.reason === 'too-large'
  }

  private flow(block: Block): void {
    const { text } = block
    // Each look at a growing text copies it, so the rest of a long one waits for its end.
    if (text.length > LONG_TEXT && (!block.end || this.flooded)) return
    const from = this.printedText.get(block) ?? 0
    const limit = block.end ? text.length : text.length - this.heldBack
    // Neither half of a CRLF or of a surrogate pair prints well by itself.
    const to = !block.end && /[\r\ud800-\udbff]/.test(text.charAt(limit - 1)) ? limit - 1 : limit
    if (to <= from) return
    const start = Math.max(0, from - this.heldBack)
    const piece = safeText(this.mask(text.slice(start)).slice(from - start, to - start))
    process.stdout.write(block.kind === 'reasoning' ? paint('dim', piece) : piece)
    this.printedText.set(block, to)
  }

  private endFlow(): void {
    if (!this.flowing) return
    this.flow(this.flowing)
    this.flowing = null
    print('')
  }

  private aside(line: string): void {
    this.endFlow()
    print(paint('dim', safeLine(this.mask(line))))
  }

  private conclude(turn: TurnView): void {
    this.endFlow()
    for (const { name, url } of turn.dataAt().files) this.aside(`file ${name}: ${url ?? 'no URL'}`)
    const pauses = turn.pauses.flatMap((pause) => pauseLines(pause, turn.request.threadId))
    print([...pauses.map(safeLine), ...verdictLines(turn)].map(this.mask).join('\n'))
  }
}
