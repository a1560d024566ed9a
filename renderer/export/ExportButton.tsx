import { Share } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { ThreadSummary } from '../../shared/api/types.ts'
import { useApp, useCommand } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { ExportDialog } from './ExportDialog.tsx'

const NOTHING_YET = 'Send a message first: an export contains the open thread.'

export function ExportButton(): ReactNode {
  const { thread, notify } = useApp()
  const [exported, setExported] = useState<ThreadSummary | null>(null)
  const ready = thread !== null && thread.turns > 0
  const open = (): void => (ready ? setExported(thread) : notify(NOTHING_YET))
  useCommand('export', open)
  return (
    <>
      <Button
        variant="ghost"
        icon={Share}
        disabled={!ready}
        title={ready ? undefined : NOTHING_YET}
        onClick={open}
      >
        Export
      </Button>
      {exported && <ExportDialog thread={exported} onClose={() => setExported(null)} />}
    </>
  )
}
