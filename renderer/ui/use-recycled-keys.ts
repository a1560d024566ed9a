import { useState } from 'react'

/**
 * React keys for the rendered range of a long list. An item keeps its key while it stays in the
 * range. After a jump, new items reuse the old keys, which saves creating and styling elements. An
 * item with state must therefore reset that state itself (see `useStateFor`).
 */
export function useRecycledKeys(start: number, end: number): (index: number) => number {
  const [range] = useState({ start, end, shift: 0 })
  if (start >= range.end || end <= range.start) range.shift += start - range.start
  Object.assign(range, { start, end })
  return (index) => index - range.shift
}
