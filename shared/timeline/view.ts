import type { Severity } from '../contract/severity.ts'
import type { LabelledPosition } from '../events/position.ts'
import type { Finding } from '../rules/finding.ts'
import type { Block } from '../transcript/blocks.ts'
import type { TurnData } from '../transcript/data-tracker.ts'
import type { Thread, Turn } from '../turn/turn.ts'

export type ThreadView = Thread<TurnView>

/** A turn with its timeline, for a window or a report. */
export interface TurnView extends Turn {
  /** The row of a position is at the position's `index`. */
  readonly rows: readonly Row[]
  /** The rows that added to the block's text. */
  deltasOf(block: Block): readonly Row[]
  /**
   * The state, activities and files once `row` had arrived. The value never changes. It is for
   * display: long integers are marked as in `long-integers.ts`.
   */
  dataAt(row?: number): TurnData
  /** The row as it was on the wire, or null if it is not part of the response body. */
  wireText(row: Row): string | null
}

/** A line of the timeline. */
export interface Row extends LabelledPosition {
  block: Block | null
  /** For a delta, its range in the block's text. Otherwise both are -1. */
  textStart: number
  textEnd: number
  /** Every finding that this row is an occurrence of. */
  findings: Finding[] | null
  severity: Severity | null
}

export function isDelta(row: Row): boolean {
  return row.textEnd >= 0
}

export function isHead(row: Row | undefined): boolean {
  return row?.kind === 'http' && row.origin === 'agent'
}
