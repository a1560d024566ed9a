import type { ReactNode } from 'react'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'

export interface ConfirmDeleteProps {
  title: string
  onDelete(): void
  onClose(): void
  /** What will be lost. */
  children: ReactNode
}

export function ConfirmDelete({
  title,
  onDelete,
  onClose,
  children,
}: ConfirmDeleteProps): ReactNode {
  return (
    <Dialog
      title={title}
      description={children}
      size="sm"
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="danger"
            onClick={() => {
              onClose()
              onDelete()
            }}
          >
            Delete
          </Button>
        </>
      }
    />
  )
}
