import { type RefObject, useLayoutEffect } from 'react'

/** When a render takes away the focused control, its box gets the focus, so its keys work on. */
export function useKeptFocus(box: RefObject<HTMLElement | null>): void {
  const focused = box.current?.contains(document.activeElement) ? document.activeElement : null
  useLayoutEffect(() => {
    if (focused && (!focused.isConnected || focused.matches(':disabled'))) box.current?.focus()
  })
}
