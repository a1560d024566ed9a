import { useState } from 'react'

/**
 * Keys for the part of a long list that is drawn. An item keeps its key while it stays in that
 * part. After a jump the new items take over the old elements, which spares building and styling
 * them. So an item must not keep state by its key alone.
 */
export function useRecycledKeys(start: number, end: number): (index: number) => number {
  const [drawn] = useState({ start, end, shift: 0 })
  if (start >= drawn.end || end <= drawn.start) drawn.shift += start - drawn.start
  Object.assign(drawn, { start, end })
  return (index) => index - drawn.shift
}
