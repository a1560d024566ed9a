import { GitCompareArrows, LoaderCircle } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { ThreadView, TurnView } from '../../shared/timeline/view.ts'
import { useApp } from '../app/context.ts'
import { useLoaded } from '../export/use-loaded.ts'
import { Banner } from '../ui/Banner.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { EmptyState } from '../ui/EmptyState.tsx'
import { Comparison } from './Comparison.tsx'
import { RunPicker } from './RunPicker.tsx'
import { firstDifference, type Run, type Runs, useThread, withLikelyOther } from './runs.ts'
import type { Side } from './sides.ts'
import { TurnStrip } from './TurnStrip.tsx'
import './CompareDialog.css'

/** Without `before`, it looks for the likeliest other run. */
export interface CompareDialogProps extends Runs {
  onClose(): void
}

export function CompareDialog({ onClose, ...given }: CompareDialogProps): ReactNode {
  const { client, showThread } = useApp()
  const [chosen, setChosen] = useState<Runs>(given)
  const threads = useLoaded('threads', (signal) => client.call('GET /api/threads', { signal }))
  const runs = chosen.before ? chosen : withLikelyOther(chosen.after, threads.value ?? [])
  const loaded = { before: useThread(runs.before?.thread), after: useThread(runs.after.thread) }
  const [earlier, later] = [loaded.before.value, loaded.after.value]
  const error = threads.error ?? loaded.before.error ?? loaded.after.error

  const turnIn = (thread: ThreadView | null | undefined, run?: Run): TurnView | undefined => {
    const number = run?.turn ?? (earlier && later ? firstDifference(earlier, later) : 1)
    return thread?.turns[number - 1] ?? thread?.turns.at(-1)
  }
  const turns = { before: turnIn(earlier, runs.before), after: turnIn(later, runs.after) }

  function show(side: Side, row: number | null): void {
    onClose()
    showThread(runs[side]?.thread ?? null, { turn: turns[side]?.number ?? null, row })
  }

  function content(): ReactNode {
    const { before, after } = turns
    if (error) return <Banner severity="error">{error}</Banner>
    if (before && after) return <Comparison before={before} after={after} onShow={show} />
    if (!threads.value || earlier === undefined || later === undefined) {
      return <LoaderCircle className="spin" role="img" aria-label="Loading" />
    }
    return (
      <EmptyState icon={GitCompareArrows} title="There is no other run yet">
        Resend a turn or run a scenario again, and the two runs show here together.
      </EmptyState>
    )
  }

  return (
    <Dialog title="Compare runs" size="xl" onClose={onClose}>
      <div className="compare">
        <div className="compare-sides compare-head">
          {(['before', 'after'] as const).map((side) => (
            <RunPicker
              key={side}
              side={side}
              threads={threads.value ?? []}
              threadId={runs[side]?.thread}
              thread={loaded[side].value}
              turn={turns[side]}
              onChange={(run) => setChosen({ ...runs, [side]: run })}
              onShow={() => show(side, null)}
            />
          ))}
        </div>
        {earlier && later && runs.before && runs.before.thread !== runs.after.thread && (
          <TurnStrip
            before={earlier}
            after={later}
            current={turns.before?.number === turns.after?.number ? turns.after : undefined}
            onChoose={(turn) =>
              setChosen({
                before: runs.before && { ...runs.before, turn },
                after: { ...runs.after, turn },
              })
            }
          />
        )}
        {content()}
      </div>
    </Dialog>
  )
}
