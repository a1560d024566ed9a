import { type RefObject, useEffect, useRef, useState } from 'react'

/** True if `eager` is set or the element has come near the chat's viewport. Then it stays true. */
export function useSeen(eager: boolean): [RefObject<HTMLDivElement | null>, boolean] {
  const ref = useRef<HTMLDivElement>(null)
  const [seen, setSeen] = useState(eager)
  if (!seen && eager) setSeen(true)

  useEffect(() => {
    if (seen || !ref.current) return
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setSeen(true),
      { root: ref.current.closest('.conversation'), rootMargin: '600px' },
    )
    observer.observe(ref.current)
    return () => observer.disconnect()
  }, [seen])
  return [ref, seen]
}
