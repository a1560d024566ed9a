import { GitCompareArrows } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { TurnView } from '../../shared/timeline/view.ts'
import { useApp } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { CompareDialog } from './CompareDialog.tsx'

/** A button under a resent turn, which compares that turn with the original. */
export function WhatChanged({ turn }: { turn: TurnView }): ReactNode {
  const { thread } = useApp()
  const [open, setOpen] = useState(false)
  const { action } = turn.request
  if (!thread || action.type !== 'resend') return null
  return (
    <>
      <Button size="sm" variant="ghost" icon={GitCompareArrows} onClick={() => setOpen(true)}>
        What changed
      </Button>
      {open && (
        <CompareDialog
          before={{ thread: thread.id, turn: action.of }}
          after={{ thread: thread.id, turn: turn.number }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  )
}
