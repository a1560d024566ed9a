const ESCAPE_OR_CHARACTER = /(\\+u)[\da-f]{4}|(%)[\da-f]{2}|./gis

/**
 * The mask for a secret as it was written; `before` is the text in front of it. The mask has the
 * same length, and keeps the surrounding JSON or URL valid.
 */
export function blank(written: string, before: string, placeholder?: string): string {
  if (placeholder !== undefined) return escapeLike(written, placeholder)
  // Start with a 9: one repeated digit, split into two deltas, would look like a resend.
  if (/^-?[\d.]+$/.test(written)) return written.replace(/\d/g, '0').replace('0', '9')
  return `${restOfEscape(written, before)}MASKED`
    .padEnd(written.length, 'x')
    .slice(0, written.length)
}

/** By chance, a secret may begin inside an escape. */
function restOfEscape(written: string, before: string): string {
  const [escapeStart] = /\\(?:u[\da-f]{0,3})?$/i.exec(before) ?? []
  if (escapeStart === undefined) return ''
  if (escapeStart !== '\\') return '0'.repeat(6 - escapeStart.length)
  return /^(?:[bfnrt]|u[\da-f]{4})/.exec(written)?.[0] ?? ''
}

/** Escapes each character of the placeholder in the same way as the character that it replaces. */
function escapeLike(written: string, placeholder: string): string {
  let index = 0
  return written.replace(ESCAPE_OR_CHARACTER, (whole, unicode?: string, percent?: string) => {
    const character = placeholder[index++] ?? '-'
    const prefix = unicode ?? percent
    if (!prefix) return character
    return (
      prefix +
      character
        .charCodeAt(0)
        .toString(16)
        .padStart(whole.length - prefix.length, '0')
    )
  })
}
