import type { Block } from '../../shared/transcript/blocks.ts'

/**
 * Moves each block under its subagent. Subagents run in parallel, so in arrival order one
 * subagent's text would appear under another subagent's name.
 */
export function groupBySubagent(blocks: readonly Block[]): Block[] {
  const work = new Map<string | null, Block[]>()
  const groups: Block[][] = []
  for (const block of blocks) {
    const group = (block.kind !== 'subagent' && work.get(block.subagent)) || []
    if (group.length === 0) groups.push(group)
    group.push(block)
    if (block.kind === 'subagent') work.set(block.id, group)
  }
  return groups.flat()
}
