import type { CloseEntry } from '../formats/entries.ts'
import type { Thread } from './turn.ts'

/** The closes for turns whose process died, each at the last moment that was logged. */
export function abandonedCloses({ turns }: Thread): CloseEntry[] {
  return turns
    .filter(({ close }) => !close)
    .map(({ number, lastEntryAt }) => ({
      kind: 'close',
      turn: number,
      t: lastEntryAt,
      reason: 'abandoned',
    }))
}
