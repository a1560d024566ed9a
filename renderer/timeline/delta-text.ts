import { countWhile } from '../../shared/turn/moment.ts'
import type { Row } from '../../shared/turn/view.ts'

export function isDelta(row: Row): boolean {
  return row.textEnd >= 0
}

/** Where a delta's piece starts in the text of its block. */
export function textStart(delta: Row): number {
  const deltas = delta.block?.deltas ?? []
  return deltas[countWhile(deltas, (other) => other.index < delta.index) - 1]?.textEnd ?? 0
}
