import { useEffect } from 'react'
import type { AppCommand } from '../../shared/api/types.ts'
import { isTyping, type ShortcutGroup } from '../ui/shortcuts.ts'
import { useApp } from './context.ts'

/**
 * Browsers reserve most of the native menu's shortcuts. These work in a browser and in Electron.
 */
const COMMAND_KEYS: { code: string; command: AppCommand; does: string }[] = [
  { code: 'KeyN', command: 'new-thread', does: 'New thread' },
  { code: 'KeyO', command: 'open-recording', does: 'Open a recording' },
  { code: 'KeyA', command: 'add-agent', does: 'Add an agent' },
  { code: 'KeyK', command: 'check-agent', does: 'Check the agent' },
  { code: 'KeyS', command: 'scenarios', does: 'Scenarios' },
  { code: 'KeyX', command: 'export', does: 'Export' },
  { code: 'KeyP', command: 'preferences', does: 'Preferences' },
]

export const IS_MAC = navigator.platform.startsWith('Mac')

export const WINDOW_SHORTCUTS: ShortcutGroup[] = [
  {
    title: 'Window',
    shortcuts: [
      // On a Mac, Option with a letter types a character, so Ctrl is needed too.
      ...COMMAND_KEYS.map(({ code, does }) => ({
        keys: [`${IS_MAC ? 'Ctrl+' : ''}Alt+${code.slice(3)}`],
        does,
      })),
      { keys: ['F6', 'Shift+F6'], does: 'Next or previous pane' },
      { keys: ['←', '→'], does: 'Resize, on the line between two panes' },
      { keys: ['?'], does: 'This list' },
    ],
  },
  {
    title: 'Chat',
    shortcuts: [
      { keys: ['Enter'], does: 'Send' },
      { keys: ['Shift+Enter'], does: 'New line' },
      { keys: ['Mod+.'], does: 'Stop the turn' },
      { keys: ['Mod+V'], does: 'Attach a copied file' },
    ],
  },
  {
    title: 'Threads',
    shortcuts: [
      { keys: ['↑', '↓'], does: 'Previous or next thread' },
      { keys: ['F2'], does: 'Rename' },
      { keys: ['Delete'], does: 'Delete' },
    ],
  },
]

export function useWindowShortcuts(): void {
  const { command } = useApp()
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.defaultPrevented || document.querySelector('[role="dialog"]')) return
      const asked = commandOf(event)
      if (asked) command(asked)
      else if (event.key === 'F6') focusNextPane(event.shiftKey ? -1 : 1)
      else return
      event.preventDefault()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  }, [command])
}

function commandOf(event: KeyboardEvent): AppCommand | undefined {
  if (event.key === '?' && !isTyping(event)) return 'shortcuts'
  if (!event.altKey || event.ctrlKey !== IS_MAC || event.metaKey || event.shiftKey) return undefined
  return COMMAND_KEYS.find(({ code }) => code === event.code)?.command
}

function focusNextPane(step: number): void {
  const panes = [...document.querySelectorAll('header, [data-panel]:not(:has([data-panel]))')]
  const current = panes.findIndex((pane) => pane.contains(document.activeElement))
  const pane = panes.at((current + step) % panes.length)
  const target = ['textarea[data-main]', '[tabindex="0"]', 'button:enabled']
    .map((selector) => pane?.querySelector<HTMLElement>(selector))
    .find(Boolean)
  target?.focus()
}
