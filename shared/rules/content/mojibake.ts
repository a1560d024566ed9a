import { around } from './prose.ts'

// UTF-8 that was read as Latin-1 or Windows-1252 shows each byte as a character.

/** Windows-1252 for the bytes 0x80 to 0x9F. Latin-1 has control characters there. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ'
const TAIL = `[\x80-\xbf${WINDOWS_1252}]`
const CHARACTER = `[\xc2-\xdf]${TAIL}|[\xe0-\xef]${TAIL}{2}|[\xf0-\xf4]${TAIL}{3}`

/** Matches up to 20 consecutive misread characters. */
export const MISREAD = new RegExp(`(?:${CHARACTER}){1,20}`, 'g')

/** What may follow an accented letter in real prose: `« café »`, `“ĐÃ”`, `Spaß…`, `nížší`. */
const AFTER_A_LETTER = /^.[\xa0\xad…“”‘’«»‹›–—•™®´·¹²³šžŠŽ]+$/

const utf8 = new TextDecoder()

export function misreadBytes(misread: string): Uint8Array {
  return Uint8Array.from(misread, (character) => {
    const index = WINDOWS_1252.indexOf(character)
    return index < 0 ? character.charCodeAt(0) : 0x80 + index
  })
}

function decode(misread: string): string | null {
  const text = utf8.decode(misreadBytes(misread))
  return /[\ufffd\p{Cn}\p{Co}]/u.test(text) ? null : text
}

export function isMojibake(match: RegExpExecArray): boolean {
  const [found] = match
  const meant = decode(found)
  if (meant === null) return false
  if (/[\x80-\x9f]/.test(found) || [...meant].length > 1) return true
  // One character alone may be a coincidence: `2×½`, or French with a no-break space.
  if (/^[\xc7-\xdf]|^[\xe0-\xf4]\xa0/.test(found)) return false
  if (!AFTER_A_LETTER.test(found)) return true
  const [before, after] = around(match, 1)
  const isCapitalInWord = found.length === 2 && /\p{Ll}/u.test(before)
  const isInsideWord = /[“”‘«»‹›•™®¹²³]$/.test(found) && /[a-z]/.test(after)
  const isVietnameseWord = /^(?:Ä‘|á»[^…–—\xa0])/.test(found)
  return isCapitalInWord || isInsideWord || (isVietnameseWord && /\p{L}/u.test(before + after))
}

export function repair(text: string): string {
  return text.replace(MISREAD, (misread) => decode(misread) ?? misread)
}
