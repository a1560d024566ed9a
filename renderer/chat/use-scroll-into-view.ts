import { type RefObject, useEffect, useRef } from 'react'

/** Scrolls an element into view when it is selected from elsewhere. */
export function useScrollIntoView(
  selected: boolean,
  subject?: unknown,
): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (selected && !ref.current?.matches(':hover'))
      ref.current?.scrollIntoView({ block: 'nearest' })
  }, [selected, subject])
  return ref
}
