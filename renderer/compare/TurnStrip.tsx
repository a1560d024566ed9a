import type { ReactNode } from 'react'
import { compareFindings } from '../../shared/export/compare.ts'
import { differInResult } from '../../shared/export/compare-threads.ts'
import type { Pair } from '../../shared/export/diff.ts'
import type { TurnView } from '../../shared/timeline/view.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { ChangeBadges } from './ChangeBadges.tsx'

export interface TurnStripProps {
  pairs: Pair<TurnView>[]
  current: Pair<TurnView>
  onChoose(pair: Pair<TurnView>): void
}

/** Steps through the turns of two threads. */
export function TurnStrip({ pairs, current, onChoose }: TurnStripProps): ReactNode {
  if (pairs.length < 2) return null
  return (
    <nav className="compare-strip row" aria-label="Turns of both threads">
      {pairs.map(({ before, after }) => (
        <Button
          key={`${before?.number} ${after?.number}`}
          size="sm"
          aria-pressed={before === current.before && after === current.after}
          onClick={() => onChoose({ before, after })}
        >
          Turn {[...new Set([before?.number, after?.number])].filter(Boolean).join(' → ')}
          {before && after ? (
            <>
              {differInResult(before, after) && <Badge>changed</Badge>}
              <ChangeBadges changes={compareFindings(before, after)} />
            </>
          ) : (
            <Badge>only {before ? 'before' : 'after'}</Badge>
          )}
        </Button>
      ))}
    </nav>
  )
}
