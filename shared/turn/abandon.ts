import type { CloseEntry } from '../formats/entries.ts'
import type { ThreadView } from './view.ts'

/** The closes for turns whose process died, each at the last moment that was logged. */
export function abandonedCloses({ turns }: ThreadView): CloseEntry[] {
  return turns
    .filter(({ close }) => !close)
    .map(({ number, rows }) => ({
      kind: 'close',
      turn: number,
      t: rows.at(-1)?.t ?? 0,
      reason: 'abandoned',
    }))
}
