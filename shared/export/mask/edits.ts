export interface Edit {
  start: number
  end: number
  text: string
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  return pieceEditor(text, edits)(text.length)
}

/**
 * Edits a text that was joined from pieces. The returned function takes the length of each piece in
 * order, and returns that piece after editing. Boundaries move as little as possible.
 */
export function pieceEditor(joined: string, edits: readonly Edit[]): (length: number) => string {
  let pieceEnd = 0
  let read = 0
  let next = 0
  /** How much of the next edit's text the earlier pieces took. */
  let taken = 0
  return (length) => {
    pieceEnd += length
    let result = ''
    for (let edit = edits[next]; edit && edit.start < pieceEnd; edit = edits[++next]) {
      result += joined.slice(read, Math.max(read, edit.start))
      if (edit.end > pieceEnd) {
        let upTo = Math.max(taken, Math.min(edit.text.length, pieceEnd - edit.start))
        if (/[\udc00-\udfff]/.test(edit.text.charAt(upTo))) upTo++
        result += edit.text.slice(taken, upTo)
        taken = upTo
        read = pieceEnd
        return result
      }
      result += edit.text.slice(taken)
      taken = 0
      read = edit.end
    }
    result += joined.slice(read, pieceEnd)
    read = pieceEnd
    return result
  }
}
