import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { Button, IconButton } from './Button.tsx'
import './Dialog.css'

export interface DialogProps {
  title: string
  description?: ReactNode
  /** 420, 620, 860 or 1120 pixels wide. */
  size?: 'sm' | 'md' | 'lg' | 'xl'
  footer?: ReactNode
  /** Makes the dialog a form. Enter or a submit button calls this. */
  onSubmit?(): void
  /** Adds Cancel and a submit button after `footer`. */
  submit?: { label: string; disabled?: boolean }
  onClose(): void
  children?: ReactNode
}

/** A modal dialog. It is open for as long as it is rendered. */
export function Dialog(props: DialogProps): ReactNode {
  const { title, description, size = 'md', footer, onSubmit, submit, onClose, children } = props
  const [opener] = useState(document.activeElement)
  const content = (
    <>
      <div className="dialog-head">
        <Radix.Title>{title}</Radix.Title>
        {description && <Radix.Description className="muted">{description}</Radix.Description>}
      </div>
      {children && <div className="dialog-body">{children}</div>}
      {(footer || submit) && (
        <div className="dialog-foot">
          {footer}
          {submit && (
            <>
              <Button onClick={onClose}>Cancel</Button>
              <Button type="submit" variant="primary" disabled={submit.disabled}>
                {submit.label}
              </Button>
            </>
          )}
        </div>
      )}
    </>
  )
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-overlay" />
        <Radix.Content
          className={`dialog dialog-${size}`}
          {...(!description && { 'aria-describedby': undefined })}
          // A stray click must not discard what was typed, and dismissing a notice must not close
          // the dialog.
          onInteractOutside={(event) => {
            const onNotice = event.target instanceof Element && event.target.closest('.banner')
            if (onSubmit || onNotice) event.preventDefault()
          }}
          onEscapeKeyDown={(event) => event.isComposing && event.preventDefault()}
          onCloseAutoFocus={() => {
            // Return the focus to the opener, unless a newly opened dialog has the focus.
            const next = document.activeElement?.closest('.dialog')
            if (opener instanceof HTMLElement && (!next || next.contains(opener))) opener.focus()
          }}
        >
          {onSubmit ? (
            <form
              noValidate
              onSubmit={(event) => {
                event.preventDefault()
                onSubmit()
              }}
            >
              {content}
            </form>
          ) : (
            content
          )}
          <IconButton className="dialog-close" icon={X} label="Close" onClick={onClose} />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}
