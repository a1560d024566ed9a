import type { ReactNode } from 'react'
import { compareFindings } from '../../shared/export/compare.ts'
import type { ThreadView, TurnView } from '../../shared/timeline/view.ts'
import { Button } from '../ui/Button.tsx'
import { ChangeBadges } from './ChangeBadges.tsx'

export interface TurnStripProps {
  before: ThreadView
  after: ThreadView
  current: TurnView | undefined
  onChoose(turn: number): void
}

/** Steps through the turns that two threads both have. */
export function TurnStrip({ before, after, current, onChoose }: TurnStripProps): ReactNode {
  if (Math.min(before.turns.length, after.turns.length) < 2) return null
  return (
    <nav className="compare-strip row" aria-label="Turns of both threads">
      {after.turns.map((turn, index) => {
        const earlier = before.turns[index]
        return (
          earlier && (
            <Button
              key={turn.number}
              size="sm"
              aria-pressed={turn === current}
              onClick={() => onChoose(turn.number)}
            >
              Turn {turn.number}
              <ChangeBadges changes={compareFindings(earlier, turn)} />
            </Button>
          )
        )
      })}
    </nav>
  )
}
