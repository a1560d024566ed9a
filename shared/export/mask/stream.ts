import { TextAppender } from '../../text-appender.ts'
import { withoutKey } from '../../without-key.ts'
import { DELTA_KEYS } from '../vocabulary.ts'
import type { Edit } from './edits.ts'
import { isPointer, isStructure } from './structure.ts'
import { encode, type Token, tokensOf } from './tokens.ts'

export type MaskText = (text: string, isLast: boolean) => Edit[]
export type MaskDelta = (delta: string) => string

export interface TokenMasker {
  token(token: Token): string
  block(text: string, isArguments: boolean): MaskDelta
  /** Records how a streamed message was split, so that a later copy of it gets the same mask. */
  recordDeltaLengths(text: string, lengths: readonly number[]): void
}

interface Block {
  isArguments: boolean
  text: string
  /** The length of each delta. */
  lengths: number[]
}

interface TokenLocation {
  token: Token
  /** For a delta, the index of its block. */
  block: number | null
}

/**
 * Masks a stream of frames, except their protocol fields (types, ids, tool names). A delta's mask
 * depends on the rest of its block, so pass the stream twice: first to `learn`, then to the
 * function that `start` returns. Both take any number of whole frames at a time.
 */
export class StreamMasker {
  private readonly blocks: Block[] = []
  private readonly appender = new TextAppender()
  private readonly read = this.reader()

  constructor(private readonly masker: TokenMasker) {}

  /** Also assigns the aliases, so that values in a body get them before values in other entries. */
  learn(text: string, isLast: boolean): void {
    for (const { token, block: index } of this.read(text)) {
      const block = index === null ? undefined : this.blocks[index]
      if (block) {
        this.appender.append(block, token.text)
        // The first `push` would reserve room for 17 numbers, and many blocks have one delta.
        if (block.lengths.length === 0) block.lengths = [token.text.length]
        else block.lengths.push(token.text.length)
      } else this.masker.token(token)
    }
    if (!isLast) return
    for (const { text, isArguments, lengths } of this.blocks) {
      if (isArguments) this.masker.block(text, true)
      else this.masker.recordDeltaLengths(text, lengths)
    }
  }

  start(): (text: string) => Edit[] {
    const read = this.reader()
    const openBlocks = new Map<number, { mask: MaskDelta; left: number }>()
    const maskDelta = (index: number, delta: string): string => {
      const { text, isArguments, lengths } = this.blocks[index] as Block
      const block = openBlocks.get(index) ?? {
        mask: this.masker.block(text, isArguments),
        left: lengths.length,
      }
      if (--block.left > 0) openBlocks.set(index, block)
      else openBlocks.delete(index)
      return block.mask(delta)
    }
    return (text) =>
      Array.from(read(text), ({ token, block }) => ({
        start: token.start,
        end: token.end,
        text:
          block === null
            ? this.masker.token(token)
            : encode(maskDelta(block, token.text), token.quote),
      }))
  }

  /** Finds the tokens to mask. Every reader gives the blocks the same numbers. */
  private reader(): (text: string) => Generator<TokenLocation> {
    const { blocks } = this
    let open = new Map<string, number>()
    let opened = 0
    return function* (text) {
      for (const frame of byFrame(tokensOf(text))) {
        const own = (key: RegExp): string =>
          frame.find(({ path }) => path.length === 1 && key.test(path[0] ?? ''))?.text ?? ''
        const type = own(/^type$/)
        const isArguments = /tool/i.test(type)
        const id = `${isArguments} ${own(isArguments ? /call_?id$|^id$/i : /message_?id$|^id$/i)}`
        if (/(?:start|end)$/i.test(type)) open = withoutKey(open, id)
        const streams = /content|delta|arg|chunk/i.test(type)
        const isTiming = own(/^name$/) === 'turn-timing'
        const pointers = frame.filter(
          ({ kind, path }) => kind === 'string' && isPointer(path) && path[1] === 'path',
        )
        const pointerOf = new Map(pointers.map(({ item, text }) => [item, text]))

        for (const token of frame) {
          if (isStructure(token, pointerOf.get(token.item))) continue
          if (isTiming && token.kind === 'number') continue
          const isStreamed = streams && isDelta(token)
          if (isStreamed && !open.has(id)) {
            blocks[opened] ??= { isArguments, text: '', lengths: [] }
            open.set(id, opened++)
          }
          yield { token, block: isStreamed ? (open.get(id) ?? null) : null }
        }
      }
    }
  }
}

function isDelta({ kind, path }: Token): boolean {
  return kind === 'string' && path.length === 1 && DELTA_KEYS.includes(path[0] ?? '')
}

function* byFrame(tokens: Iterable<Token>): Generator<Token[]> {
  let frame: Token[] = []
  for (const token of tokens) {
    if (frame[0] && frame[0].frame !== token.frame) {
      yield frame
      frame = []
    }
    frame.push(token)
  }
  yield frame
}
