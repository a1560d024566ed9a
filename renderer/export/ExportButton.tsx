import { Share } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { ThreadSummary } from '../../shared/api/types.ts'
import { useApp, useCommand } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { ExportDialog } from './ExportDialog.tsx'

const NOTHING_YET = 'Send a message first: an export contains the open thread.'
const STILL_READING = 'Turnscope is still reading this thread.'

export function ExportButton(): ReactNode {
  const { thread, threadId, notify } = useApp()
  const [exported, setExported] = useState<ThreadSummary | null>(null)
  const ready = thread !== null && thread.turns > 0
  const whyNot = threadId !== null && thread === null ? STILL_READING : NOTHING_YET
  const open = (): void => (ready ? setExported(thread) : notify(whyNot))
  useCommand('export', open)
  return (
    <>
      <Button
        variant="ghost"
        icon={Share}
        disabled={!ready}
        title={ready ? undefined : whyNot}
        onClick={open}
      >
        Export
      </Button>
      {exported && <ExportDialog thread={exported} onClose={() => setExported(null)} />}
    </>
  )
}
