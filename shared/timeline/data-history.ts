import { countWhile } from '../binary-search.ts'
import type { DataEvent } from '../events/events.ts'
import type { DataTracker, TurnData } from '../transcript/data-tracker.ts'

const FEWEST_CHANGES_PER_SNAPSHOT = 64
/** A snapshot makes the next patches copy what they touch. Large data gets fewer of them. */
const COPIED_ITEMS_PER_CHANGE = 64

interface Snapshot {
  /** How many changes came before it. */
  count: number
  tracker: DataTracker
}

/** The data of a turn at any earlier row: the nearest snapshot, and the changes since. */
export class DataHistory {
  private readonly changes: { row: number; change: DataEvent }[] = []
  private readonly snapshots: Snapshot[] = []
  /** The moment that was last asked for, since the playhead mostly moves a little. */
  private recent: Snapshot | null = null

  /** `tracker` has not applied the change yet. */
  record(row: number, change: DataEvent, tracker: DataTracker): void {
    const count = this.changes.length
    const last = this.snapshots.at(-1)
    const gap = Math.max(FEWEST_CHANGES_PER_SNAPSHOT, tracker.copyCost / COPIED_ITEMS_PER_CHANGE)
    if (!last || count - last.count >= gap) this.snapshots.push({ count, tracker: tracker.fork() })
    this.changes.push({ row, change })
  }

  /** Null where no change came after the row. */
  at(row: number): TurnData | null {
    const count = countWhile(this.changes, (change) => change.row <= row)
    if (count === this.changes.length) return null
    const snapshot = this.snapshots[
      countWhile(this.snapshots, (each) => each.count <= count) - 1
    ] as Snapshot
    const { recent } = this
    const from =
      recent && recent.count >= snapshot.count && recent.count <= count
        ? recent
        : { ...snapshot, tracker: snapshot.tracker.fork() }
    for (const { change } of this.changes.slice(from.count, count)) from.tracker.apply(change)
    this.recent = { count, tracker: from.tracker }
    return from.tracker.read()
  }
}
