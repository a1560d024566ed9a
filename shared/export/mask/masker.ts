import { parseJson } from '../../json.ts'
import { DELTA_KEYS } from '../vocabulary.ts'
import { applyEdits, applyEditsToPieces, type Edit } from './edits.ts'
import { Aliases, maskLetters } from './letters.ts'
import { maskMessage } from './message.ts'
import { COMPLAINT_WORDS, isBareWord, isPointer, isStructure } from './structure.ts'
import { encode, type Token, tokensOf } from './tokens.ts'

/** A delta's mask depends on the rest of its block, so its edit is filled in last. */
interface Delta {
  token: Token
  edit: Edit
}

interface Block {
  isArguments: boolean
  deltas: Delta[]
}

const DEEPEST_ENCODING = 4
const URL_START = /^(?:https?:\/\/[^/?#\s]*)(?=\S*$)/i

/** Masks the message text in streams and in JSON, and leaves their structure and their faults. */
export class Masker {
  readonly aliases = new Aliases()

  /** A response body or a request, whose own fields (types, ids, tool names) stay. */
  frames(text: string): Edit[] {
    const edits: Edit[] = []
    const blocks: Block[] = []
    const open = new Map<string, Block>()
    for (const frame of byFrame(tokensOf(text))) {
      const own = (key: RegExp): string =>
        frame.find(({ path }) => path.length === 1 && key.test(path[0] ?? ''))?.text ?? ''
      const type = own(/^type$/)
      const isArguments = /tool/i.test(type)
      const id = `${isArguments} ${own(isArguments ? /call_?id$|^id$/i : /message_?id$|^id$/i)}`
      if (/(?:start|end)$/i.test(type)) open.delete(id)
      const streams = /content|delta|arg|chunk/i.test(type)
      const isTiming = own(/^name$/) === 'turn-timing'

      let pointer = ''
      for (const token of frame) {
        if (isPointer(token.path)) pointer = token.text
        if (isStructure(token.path, token.text, pointer) && token.kind !== 'word') continue
        if (isTiming && token.kind === 'number') continue
        const edit = { start: token.start, end: token.end, text: '' }
        edits.push(edit)
        if (!streams || !isDelta(token)) edit.text = this.token(token, 0)
        else if (open.get(id)?.deltas.push({ token, edit }) === undefined) {
          const block = { isArguments, deltas: [{ token, edit }] }
          open.set(id, block)
          blocks.push(block)
        }
      }
    }
    for (const { isArguments, deltas } of blocks) {
      const texts = deltas.map(({ token }) => token.text)
      const masks = isArguments ? this.arguments(texts) : maskMessage(texts)
      deltas.forEach(({ token, edit }, index) => {
        edit.text = encode(masks[index] ?? '', token.quote)
      })
    }
    return edits
  }

  /** The body of a 400 or a 422. */
  complaint(text: string): Edit[] {
    return this.frames(text).map((edit) => {
      const parts = text.slice(edit.start, edit.end).split(COMPLAINT_WORDS)
      if (parts.length === 1) return edit
      const masked = parts.map((part, index) => (index % 2 ? part : maskKeepingEscapes(part)))
      return { ...edit, text: masked.join('') }
    })
  }

  /** JSON that is all someone's data: only its keys stay. */
  data(text: string, depth = 0): Edit[] {
    return Array.from(tokensOf(text), (token) => {
      return { start: token.start, end: token.end, text: this.token(token, depth) }
    })
  }

  private token({ kind, text, quote, path }: Token, depth: number): string {
    if (kind === 'number') return this.aliases.number(text)
    if (kind === 'word') return isBareWord(text) ? text : maskLetters(text)
    if (kind === 'prose') return maskKeepingEscapes(text)
    const holdsJson = /^(?:data: ?)?\s*[[{]/.test(text) && parseJson(text.replace(/^data:/, ''))
    if (holdsJson && depth < DEEPEST_ENCODING) {
      const isFrame = path.length === 0 && depth === 0
      return encode(
        applyEdits(text, isFrame ? this.frames(text) : this.data(text, depth + 1)),
        quote,
      )
    }
    // The rules on files and sign-in judge a URL by its scheme and host.
    const origin = URL_START.exec(text)?.[0] ?? ''
    return encode(origin + this.aliases.text(text.slice(origin.length)), quote)
  }

  private arguments(deltas: string[]): string[] {
    return applyEditsToPieces(deltas, this.data(deltas.join(''), 1))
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

function maskKeepingEscapes(written: string): string {
  return written
    .split(/(\\u[\da-f]{4}|\\[bfnrt\\])/i)
    .map((part, index) => (index % 2 === 0 ? maskLetters(part) : part.length > 2 ? 'x' : part))
    .join('')
}
