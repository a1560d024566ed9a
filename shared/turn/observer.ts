import type { DataEvent } from '../events/events.ts'
import type { LabelledPosition, Position } from '../events/position.ts'
import type { Finding } from '../rules/finding.ts'
import type { Block } from '../transcript/blocks.ts'
import type { DataTracker } from '../transcript/data-tracker.ts'

/** Is notified of what a fold does, and cannot change it. The timeline is an observer. */
export interface TurnObserver {
  position(position: LabelledPosition): void
  /** The frame belongs to the block. `added` is the length of a delta, or null for other frames. */
  block(at: Position, block: Block, added: number | null): void
  finding(at: Position, finding: Finding): void
  /** Called before the tracker applies the change. */
  data(at: LabelledPosition, change: DataEvent, tracker: DataTracker): void
}
