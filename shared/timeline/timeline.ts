import { SEVERITIES } from '../contract/severity.ts'
import type { DataEvent } from '../events/events.ts'
import type { LabelledPosition, Position } from '../events/position.ts'
import type { Finding } from '../rules/finding.ts'
import type { Block } from '../transcript/blocks.ts'
import type { DataTracker } from '../transcript/data-tracker.ts'
import type { TurnObserver } from '../turn/observer.ts'
import { DataHistory } from './data-history.ts'
import type { Row } from './view.ts'

/** Keeps a row for every position of a turn, with links to its block and its findings. */
export class Timeline implements TurnObserver {
  readonly rows: Row[] = []
  readonly deltas = new Map<Block, Row[]>()
  readonly history = new DataHistory()

  position({ index, t, frame, origin, kind, type, id, raw }: LabelledPosition): void {
    // Not a spread: rows of one literal share a shape, and are faster to make and smaller.
    this.rows.push({
      index,
      t,
      frame,
      origin,
      kind,
      type,
      id,
      raw,
      block: null,
      textStart: -1,
      textEnd: -1,
      findings: null,
      severity: null,
    })
  }

  block(at: Position, block: Block, added: number | null): void {
    const row = this.rows[at.index] as Row
    row.block = block
    if (added === null) return
    row.textEnd = block.text.length
    row.textStart = row.textEnd - added
    const deltas = this.deltas.get(block)
    if (deltas) deltas.push(row)
    else this.deltas.set(block, [row])
  }

  finding(at: Position, finding: Finding): void {
    const row = this.rows[at.index] as Row
    // A note on every frame would hide the rows that matter.
    if (row.findings?.includes(finding) || (finding.severity === 'note' && finding.count > 1))
      return
    row.findings = [...(row.findings ?? []), finding]
    if (!row.severity || SEVERITIES.indexOf(finding.severity) < SEVERITIES.indexOf(row.severity)) {
      row.severity = finding.severity
    }
  }

  data(at: LabelledPosition, change: DataEvent, tracker: DataTracker): void {
    this.history.record(at, change, tracker)
  }
}
