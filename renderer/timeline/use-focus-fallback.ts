import { type RefObject, useEffect, useLayoutEffect } from 'react'

/**
 * Moves the focus to `box` when the focused control is removed, disabled, or hidden by `covered`.
 * This keeps the shortcuts of `box` working.
 */
export function useFocusFallback(box: RefObject<HTMLElement | null>, covered: boolean): void {
  const focused = box.current?.contains(document.activeElement) ? document.activeElement : null
  useLayoutEffect(() => {
    if (focused && (!focused.isConnected || focused.matches(':disabled'))) box.current?.focus()
  })
  useEffect(() => {
    const control = document.activeElement
    if (!covered || !(control instanceof HTMLElement)) return
    if (control.checkVisibility({ visibilityProperty: true })) return
    box.current?.focus()
    return () => {
      if (document.activeElement === box.current) control.focus()
    }
  }, [box, covered])
}
