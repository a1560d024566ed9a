import { GitCompareArrows } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { compareFindings, rerunOf } from '../../shared/export/compare.ts'
import type { TurnView } from '../../shared/timeline/view.ts'
import { useApp } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { useWorkbench } from '../workbench/store.ts'
import { ChangeBadges } from './ChangeBadges.tsx'
import { CompareDialog } from './CompareDialog.tsx'
import type { Runs } from './runs.ts'
import './CompareButton.css'

/** Compares a resent turn with the original. For other turns, the dialog picks a similar run. */
export function CompareButton(): ReactNode {
  const { thread: summary } = useApp()
  const { thread, turn } = useWorkbench()
  const [sides, setSides] = useState<Runs | null>(null)
  const rerun = thread && turn && rerunOf(thread, turn)

  function open(): void {
    if (!summary || !turn) return
    const run = ({ number }: TurnView) => ({ thread: summary.id, turn: number })
    setSides(rerun ? { before: run(rerun[0]), after: run(rerun[1]) } : { after: run(turn) })
  }

  return (
    <>
      <Button
        variant="ghost"
        className="compare-button"
        icon={GitCompareArrows}
        disabled={!summary || !turn}
        title={
          rerun
            ? `Turn ${rerun[0].number} beside its rerun, turn ${rerun[1].number}`
            : 'This turn beside another run'
        }
        onClick={open}
      >
        Compare
        {rerun?.[1].outcome && <ChangeBadges changes={compareFindings(...rerun)} />}
      </Button>
      {sides && <CompareDialog {...sides} onClose={() => setSides(null)} />}
    </>
  )
}
