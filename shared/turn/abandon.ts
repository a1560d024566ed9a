import type { CloseEntry } from '../formats/entries.ts'
import type { Thread } from './turn.ts'

/** Close entries for turns whose process died, each at the time of the turn's last entry. */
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
