import type { Phase } from '../formats/entries.ts'
import type { Block, Row, ToolResult, TurnView } from './view.ts'

/** A block as it stood at some row. */
export interface BlockMoment {
  block: Block
  text: string
  open: boolean
  result: ToolResult | null
}

export interface Moment {
  phase: Phase
  /** The outcome, the error and the pauses are known by now. */
  ended: boolean
  blocks: BlockMoment[]
}

/** The turn once `row` had arrived; null is now. It costs a step per block, none per frame. */
export function momentOf(turn: TurnView, row: number | null): Moment {
  const upTo = row ?? Number.POSITIVE_INFINITY
  const phase = turn.phases.findLast((change) => change.row <= upTo)?.phase ?? 'connecting'
  const blocks = turn.blocks
    .slice(
      0,
      countWhile(turn.blocks, (block) => block.start.index <= upTo),
    )
    .filter(({ withdrawn }) => !withdrawn || withdrawn.index > upTo)
    .map((block) => blockAt(block, upTo))
  return { phase, ended: phase === turn.outcome, blocks }
}

export function blockAt(block: Block, row: number): BlockMoment {
  const arrived = countWhile(block.deltas, (delta) => delta.index <= row)
  return {
    block,
    text:
      arrived === block.deltas.length
        ? block.text
        : block.text.slice(0, block.deltas[arrived - 1]?.textEnd ?? 0),
    open: !block.end || block.end.index > row,
    result: block.result && block.result.row.index <= row ? block.result : null,
  }
}

/** The index of the last row at or before time `t`. */
export function rowAtTime(rows: readonly Row[], t: number): number {
  return Math.max(0, countWhile(rows, (row) => row.t <= t) - 1)
}

/** Binary search: `holds` must be true for a prefix of the items and false for the rest. */
export function countWhile<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  let low = 0
  let high = items.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (holds(items[middle] as Item)) low = middle + 1
    else high = middle
  }
  return low
}
