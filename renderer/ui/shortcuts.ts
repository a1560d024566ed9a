import type { KeyboardEventHandler } from 'react'

export interface ShortcutGroup {
  title: string
  /** `keys` lists alternatives, such as `Shift+Enter`. `Mod` is Ctrl, or ⌘ on a Mac. */
  shortcuts: readonly { keys: readonly string[]; description: string }[]
}

/** True in a form field, where a plain key is input and not a shortcut. */
export function isTyping({ target }: { target: EventTarget | null }): boolean {
  return target instanceof HTMLElement && target.matches('input, textarea, select')
}

/**
 * A key handler that submits on Enter. It ignores Shift+Enter, and the Enter that confirms an IME
 * conversion, which Safari marks only with key code 229.
 */
export function onEnter(submit: () => void): KeyboardEventHandler {
  return (event) => {
    const { key, shiftKey, isComposing, keyCode } = event.nativeEvent
    if (key !== 'Enter' || shiftKey || isComposing || keyCode === 229) return
    event.preventDefault()
    submit()
  }
}
