import { FileUp, X } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { Button, IconButton } from '../../ui/Button.tsx'
import { FilePicker } from '../../ui/FilePicker.tsx'

const MAX_BYTES = 1024 * 1024

export interface PemFileProps {
  label: string
  /** The text to show when there is no file. */
  placeholder: string
  /** A description of the stored file. */
  stored: string | null
  /** Undefined keeps the stored file, and an empty string removes it. */
  text: string | undefined
  onChange(text: string): void
}

/** Uploads the file's text, because the server never reads a path chosen by a caller. */
export function PemFile({ label, placeholder, stored, text, onChange }: PemFileProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null)
  const [error, setError] = useState<string | null>(null)
  const summary = text === undefined ? stored : text && 'Chosen. It is checked when you save.'

  async function choose([file]: File[]): Promise<void> {
    if (!file) return
    const content = file.size > MAX_BYTES ? '' : await file.text().catch(() => '')
    setError(content ? null : `${file.name} is empty, unreadable, or too large for a PEM file.`)
    if (content) onChange(content)
  }

  return (
    <div className="row">
      <div className="field spacer">
        <strong>{label}</strong>
        <p className={error ? 'field-error' : 'field-hint'}>{error || summary || placeholder}</p>
      </div>
      {summary && <IconButton icon={X} label={`Remove: ${label}`} onClick={() => onChange('')} />}
      <Button
        size="sm"
        icon={FileUp}
        aria-label={`Choose PEM file: ${label}`}
        onClick={() => picker.current?.click()}
      >
        Choose PEM file…
      </Button>
      <FilePicker ref={picker} label={`${label} file`} onFiles={choose} />
    </div>
  )
}
