import type { DeltaEvent, EndEvent, ResultEvent, StartEvent } from '../contract/events.ts'
import { asText, isJsonObject, type Json, parseJson } from '../json.ts'
import type { Block, BlockKind, Row, ToolResult } from './view.ts'

export function mapByKind<Value>(): Record<BlockKind, Map<string, Value>> {
  return {
    text: new Map(),
    reasoning: new Map(),
    tool: new Map(),
    step: new Map(),
    subagent: new Map(),
  }
}

/** The blocks of a turn as the platform read them. */
export class Transcript {
  readonly blocks: Block[] = []
  lastMessage: Block | null = null
  private readonly open = mapByKind<Block>()
  private readonly calls = new Map<string, Block>()

  /** `earlierCalls` are those of the turns that this one resumes. */
  constructor(private readonly earlierCalls: ReadonlyMap<string, Block>) {}

  start({ kind, id, name, subagent }: StartEvent, row: Row): void {
    const block = this.open[kind].get(id) ?? this.add(kind, id, name, row)
    block.subagent = subagent ?? null
    this.open[kind].set(id, block)
    if (kind === 'text') this.lastMessage = block
    row.block = block
  }

  delta({ kind, id, delta }: DeltaEvent, row: Row): void {
    const block = this.open[kind].get(id)
    if (!block) return
    block.text += delta
    block.deltas.push(row)
    row.block = block
    row.textEnd = block.text.length
  }

  end({ kind, id }: EndEvent, row: Row): void {
    const block = this.open[kind].get(id)
    if (!block) return
    block.end = row
    row.block = block
    this.open[kind].delete(id)
  }

  result({ id, content }: ResultEvent, row: Row): void {
    const block = this.calls.get(id) ?? this.restate(id, row)
    if (!block) return
    block.result = { row, content: asText(content), status: resultStatus(content) }
    row.block = block
  }

  closeAll(row: Row): void {
    for (const open of Object.values(this.open)) {
      for (const block of open.values()) {
        block.end = row
        block.leftOpen = true
      }
      open.clear()
    }
  }

  private restate(id: string, row: Row): Block | null {
    const earlier = this.earlierCalls.get(id)
    if (!earlier) return null
    const block = this.add('tool', id, earlier.name, row)
    return Object.assign(block, { text: earlier.text, end: row, resumes: earlier })
  }

  private add(kind: BlockKind, id: string, name: string, start: Row): Block {
    const block: Block = {
      kind,
      id,
      name,
      text: '',
      start,
      deltas: [],
      end: null,
      leftOpen: false,
      result: null,
      subagent: null,
      resumes: null,
    }
    this.blocks.push(block)
    if (kind === 'tool') this.calls.set(id, block)
    return block
  }
}

/** No contract marks a result as failed, so this reads the usual ways to say so. */
export function resultStatus(content: Json): ToolResult['status'] {
  const value =
    typeof content === 'string' && content.startsWith('{') ? parseJson(content) : content
  if (!isJsonObject(value)) return 'ok'
  if (value.executed === false) return 'not-executed'
  return value.error || value.isError === true ? 'failed' : 'ok'
}
