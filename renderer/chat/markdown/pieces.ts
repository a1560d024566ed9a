/** A piece ends at the first break between two blocks past this length. */
const MIN_LENGTH = 500
/** Without a break between blocks, a piece is cut within this length, after a line or a word. */
const MAX_LENGTH = 4000

const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/
const TABLE_RULE = /^[\s|:]*-[\s|:-]*$/

interface Cut {
  end: number
  source: string
  /** Text that reopens the code block or table that this cut splits. */
  reopen: string
}

/**
 * Splits a growing message into Markdown pieces that can be parsed separately. Only the last piece
 * can change, so each render parses only that piece.
 */
export class MarkdownPieces {
  private readonly cuts: Cut[] = []

  /** Every `text` must be a prefix of the same message. */
  of(text: string): string[] {
    for (let cut = nextCut(text, this.cuts.at(-1)); cut; cut = nextCut(text, cut)) {
      this.cuts.push(cut)
    }
    const passed = this.cuts.filter(({ end }) => end < text.length)
    const { end = 0, reopen = '' } = passed.at(-1) ?? {}
    return [...passed.map(({ source }) => source), reopen + text.slice(end)]
  }
}

function nextCut(text: string, previous: Cut | undefined): Cut | null {
  const { end: start = 0, reopen: opening = '' } = previous ?? {}
  if (text.length - start <= MIN_LENGTH) return null
  const rest = opening + text.slice(start, start + MAX_LENGTH)
  const cutAt = (length: number, reopen: string): Cut => ({
    end: start + length - opening.length,
    // Copy the text: a slice would keep this whole version of the message in memory.
    source: structuredClone(rest.slice(0, length)),
    reopen,
  })

  let fence = ''
  let tableHead = ''
  let before = ''
  let offset = 0
  // Skip the last line, which may be incomplete.
  for (const line of rest.split('\n').slice(0, -1)) {
    const betweenBlocks = !fence && before.trim() === '' && /^\S/.test(line)
    if (betweenBlocks && offset - opening.length >= MIN_LENGTH) return cutAt(offset, '')
    const marker = FENCE.exec(line)?.[1]
    if (!fence) fence = marker ?? ''
    else if (marker?.startsWith(fence) && line.trim() === marker) fence = ''
    if (line.trim() === '') tableHead = ''
    else if (!tableHead && line.includes('|') && TABLE_RULE.test(line.slice(0, MIN_LENGTH))) {
      tableHead = `${before}\n${line}\n`
    }
    before = line
    offset += line.length + 1
  }
  if (text.length - start <= MAX_LENGTH) return null

  const reopen = fence ? `${fence}\n` : tableHead
  const breaks = [offset, rest.lastIndexOf(' ') + 1]
  const wholeCharacters = rest.length - Number(/[\ud800-\udbff]$/.test(rest))
  const length = breaks.find((at) => at - opening.length >= MIN_LENGTH) ?? wholeCharacters
  return cutAt(length, reopen.length < MIN_LENGTH ? reopen : '')
}
