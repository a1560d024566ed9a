import type { ReactNode } from 'react'
import { CopyButton } from './CopyButton.tsx'
import './CopyLine.css'

/** A path or a command, with a copy button. */
export function CopyLine({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="copy-line">
      <span className="muted">{label}</span>
      <code>{text}</code>
      <CopyButton text={text} label={`Copy: ${label}`} />
    </div>
  )
}
