import { type RefObject, useEffect, useRef, useState } from 'react'

/** Whether the element is wanted `atOnce`, or has been near the chat's view. Once true, it stays so. */
export function useSeen(atOnce: boolean): [RefObject<HTMLDivElement | null>, boolean] {
  const ref = useRef<HTMLDivElement>(null)
  const [seen, setSeen] = useState(atOnce)
  if (!seen && atOnce) setSeen(true)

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
