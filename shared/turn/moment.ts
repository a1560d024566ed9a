import type { Block, Row, ToolResult, TurnView } from './view.ts'

/** A block as it stood at some row. */
export interface BlockMoment {
  block: Block
  text: string
  open: boolean
  result: ToolResult | null
}

/** The blocks that had begun, and not been withdrawn, once `row` had arrived. */
export function blocksAt({ blocks, plainBlocks }: TurnView, row: number): Block[] {
  const begun = blocks.slice(
    0,
    countWhile(blocks, ({ start }) => start.index <= row),
  )
  return plainBlocks ? begun : begun.filter(({ withdrawn }) => !withdrawn || withdrawn.index > row)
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
