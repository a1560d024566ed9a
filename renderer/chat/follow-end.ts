import { type RefObject, useEffectEvent, useLayoutEffect, useRef } from 'react'

const NEAR_END_PX = 32

/** Keeps a scroller at its end while its content grows, until the user scrolls up. */
export function useFollowEnd(
  restartOn: unknown,
  startAtEnd: boolean,
): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null)
  const shouldFollow = useEffectEvent(() => startAtEnd)
  useLayoutEffect(() => {
    const scroller = ref.current
    if (!scroller?.firstElementChild) return
    let following = shouldFollow()
    let lastTop = 0
    const noteScroll = (): void => {
      const { scrollTop, scrollHeight, clientHeight } = scroller
      if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) following = true
      else if (scrollTop < lastTop) following = false
      lastTop = scrollTop
      // When text above shrinks, the browser's anchoring scrolls up, which would look like the user
      // scrolling.
      scroller.style.overflowAnchor = following ? 'none' : 'auto'
    }
    const observer = new ResizeObserver(() => {
      noteScroll()
      if (following) scroller.scrollTop = scroller.scrollHeight
      lastTop = scroller.scrollTop
    })
    observer.observe(scroller)
    observer.observe(scroller.firstElementChild)
    scroller.addEventListener('scroll', noteScroll)
    return () => {
      observer.disconnect()
      scroller.removeEventListener('scroll', noteScroll)
    }
  }, [restartOn])
  return ref
}
