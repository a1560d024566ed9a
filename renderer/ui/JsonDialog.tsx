import { type ReactNode, useState, useTransition } from 'react'
import { messageOf } from '../../shared/input-error.ts'
import { Banner } from './Banner.tsx'
import { Button } from './Button.tsx'
import { CodeText } from './CodeText.tsx'
import { Dialog } from './Dialog.tsx'
import { Field, TextArea } from './Field.tsx'

export interface JsonDialogProps {
  title: string
  description: string
  label: string
  rows: number
  /** The owner keeps the text, so that closing the dialog loses none. */
  text: string
  onChange(text: string): void
  /** What it throws is shown, and the dialog stays open. */
  onSend(): Promise<unknown>
  onClose(): void
  children?: ReactNode
}

/** For JSON that goes to the agent as it was written. */
export function JsonDialog(props: JsonDialogProps): ReactNode {
  const { title, description, label, rows, text, onChange, onSend, onClose, children } = props
  const [failure, setFailure] = useState<string | null>(null)
  const [sending, startSending] = useTransition()

  async function send(): Promise<void> {
    try {
      await onSend()
      onClose()
    } catch (error) {
      setFailure(messageOf(error))
    }
  }

  return (
    <Dialog
      title={title}
      description={description}
      onClose={onClose}
      onSubmit={() => startSending(send)}
      footer={
        <>
          <span className="spacer" />
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={sending}>
            Send
          </Button>
        </>
      }
    >
      <div className="stack">
        <Field label={label}>
          <TextArea
            autoFocus
            className="mono"
            rows={rows}
            value={text}
            onChange={({ target }) => onChange(target.value)}
          />
        </Field>
        {children}
        {failure && (
          <Banner severity="error">
            <CodeText text={failure} />
          </Banner>
        )}
      </div>
    </Dialog>
  )
}
