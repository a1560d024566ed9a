import type { ReactNode } from 'react'
import { INVALID_BYTE_BASE } from '../../shared/timeline/wire.ts'

/** Line endings, invalid bytes and invisible characters. */
const INVISIBLE = /(\r\n|[\p{Cc}\p{Cs}\p{Cf}\u00a0\u2028\u2029])/u
const ESCAPES: Record<string, string> = {
  '\r\n': '\\r\\n\n',
  '\n': '\\n\n',
  '\r': '\\r\n',
  '\t': '\\t',
}

const hex = (code: number, digits: number): string =>
  code.toString(16).toUpperCase().padStart(digits, '0')

export function showInvisible(text: string): ReactNode {
  return [...text.split(INVISIBLE).entries()].map(([position, piece]) => {
    if (position % 2 === 0) return piece
    const code = piece.codePointAt(0) ?? 0
    return /\p{Cs}/u.test(piece) ? (
      <span key={position} className="wire-mark wire-invalid" title="This byte is not UTF-8">
        {`\\x${hex(code - INVALID_BYTE_BASE, 2)}`}
      </span>
    ) : (
      <span key={position} className="wire-mark">
        {ESCAPES[piece] ?? `U+${hex(code, 4)}`}
      </span>
    )
  })
}
