import { TextAppender } from '../../text-appender.ts'
import { maskLetters } from './letters.ts'

const CAPITALS: Record<string, string> = { x: 'X', 𝗑: '𝖷' }

/**
 * Takes the deltas of the message `text` in order, and returns their masks. A delta that resends
 * earlier text still does so after masking. No other delta starts to, since only the message's
 * first letter is a capital.
 */
export function messageMasker(text: string): (delta: string) => string {
  const plain = maskLetters(text).replace(/\p{L}/u, (first) => CAPITALS[first] ?? first)
  const masked = { text: '' }
  const appender = new TextAppender()
  let at = 0
  /** The delta before, while each has restated the one before it. */
  let restated: { delta: string; mask: string } | null = { delta: '', mask: '' }
  return (delta) => {
    if (delta === '') return ''
    if (restated && !delta.startsWith(restated.delta)) restated = null
    const resent = restated?.mask ?? (delta.startsWith(text.slice(0, at)) ? masked.text : '')
    const mask = resent + plain.slice(at + resent.length, at + delta.length)
    restated &&= { delta, mask }
    at += delta.length
    appender.append(masked, mask)
    return mask
  }
}

/** The mask of a whole message that came in deltas of these lengths. */
export function maskMessage(text: string, lengths: readonly number[]): string {
  const mask = messageMasker(text)
  let at = 0
  return lengths
    .map((length) => {
      at += length
      return mask(text.slice(at - length, at))
    })
    .join('')
}
