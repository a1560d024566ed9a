import { maskLetters } from './letters.ts'

const CAPITALS: Record<string, string> = { x: 'X', 𝗑: '𝖷' }

interface Masked {
  text: string
  mask: string
}

/**
 * Masks the deltas of a message. One that resends earlier text still does so. No other comes to,
 * since only the message's first letter is a capital.
 */
export function maskMessage(deltas: readonly string[]): string[] {
  const plain = maskLetters(deltas.join('')).replace(/\p{L}/u, (first) => CAPITALS[first] ?? first)
  const soFar: Masked = { text: '', mask: '' }
  /** The delta before, while each has restated the one before it. */
  let restated: Masked | null = { text: '', mask: '' }
  return deltas.map((delta) => {
    if (delta === '') return ''
    const at = soFar.text.length
    const resends = (earlier: Masked | null): boolean =>
      earlier !== null && earlier.text.length <= delta.length && delta.startsWith(earlier.text)
    const resent = [restated, soFar].find(resends)?.mask ?? ''
    const mask = resent + plain.slice(at + resent.length, at + delta.length)
    restated = resends(restated) ? { text: delta, mask } : null
    soFar.text += delta
    soFar.mask += mask
    return mask
  })
}
