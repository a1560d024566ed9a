export interface ShortcutGroup {
  title: string
  /** Each of `keys` is one way to do it, such as `Shift+Enter`. `Mod` is Ctrl, or ⌘ on a Mac. */
  shortcuts: readonly { keys: readonly string[]; does: string }[]
}

/** A plain key is then text, not a shortcut. */
export function isTyping({ target }: { target: EventTarget | null }): boolean {
  return target instanceof HTMLElement && target.matches('input, textarea, select')
}

/** Excludes an Enter that confirms an IME conversion. Safari marks that only with key code 229. */
export function isPlainEnter({ nativeEvent }: { nativeEvent: KeyboardEvent }): boolean {
  const { key, shiftKey, isComposing, keyCode } = nativeEvent
  return key === 'Enter' && !shiftKey && !isComposing && keyCode !== 229
}
