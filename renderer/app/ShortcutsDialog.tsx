import type { ReactNode } from 'react'
import { TIMELINE_SHORTCUTS } from '../timeline/shortcuts.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { IS_MAC, WINDOW_SHORTCUTS } from './shortcuts.ts'
import './ShortcutsDialog.css'

const GROUPS = [...WINDOW_SHORTCUTS, TIMELINE_SHORTCUTS]

export function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Shortcuts" size="lg" onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard. */}
      <div className="shortcuts" tabIndex={0}>
        {GROUPS.map(({ title, shortcuts }) => (
          <section key={title}>
            <h3 className="eyebrow">{title}</h3>
            <dl>
              {shortcuts.map(({ keys, description }) => (
                <div key={description} className="row">
                  <dt className="spacer">{description}</dt>
                  <dd className="row">
                    {keys.map((key) => (
                      <kbd key={key}>{key.replace('Mod', IS_MAC ? '⌘' : 'Ctrl')}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  )
}
