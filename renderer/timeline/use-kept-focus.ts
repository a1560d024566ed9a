import { type RefObject, useEffect, useLayoutEffect } from 'react'

/**
 * When a render takes away the focused control, or hides it while the box is `covered`, the box
 * gets the focus, so its keys still work.
 */
export function useKeptFocus(box: RefObject<HTMLElement | null>, covered: boolean): void {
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
