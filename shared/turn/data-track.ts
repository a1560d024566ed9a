import type { DataEvent } from '../contract/events.ts'
import type { Json } from '../json.ts'
import { DataCursor, type EarlierActivity } from './data-cursor.ts'
import { countWhile } from './moment.ts'
import type { TurnData } from './view.ts'

const CHANGES_PER_SLICE = 4000

/** The state, the activities and the files of a turn, now and at any earlier row. */
export class DataTrack {
  private readonly changes: { row: number; event: DataEvent }[] = []
  private readonly latest: DataCursor
  /** Kept between calls, so that a move of the playhead costs only the changes that it passes. */
  private earlier: DataCursor | null = null

  constructor(
    readonly initialState: Json,
    private readonly stateKeys: readonly string[] | null,
    private readonly earlierActivity: EarlierActivity,
  ) {
    this.latest = new DataCursor(initialState, stateKeys, earlierActivity, null)
  }

  get state(): Json {
    return this.latest.state
  }

  /** Returns why a patch did not apply. */
  apply(event: DataEvent, row: number): string | null {
    this.changes.push({ row, event })
    return this.latest.apply(event)
  }

  at(row = Number.POSITIVE_INFINITY): TurnData {
    const count = countWhile(this.changes, (change) => change.row <= row)
    if (count === this.changes.length) return this.latest.read()
    return this.earlierAfter(count).read()
  }

  /** Does a slice of what the first move back would have to do. Returns whether more is left. */
  prepareRewind(): boolean {
    const count = (this.earlier?.applied ?? 0) + CHANGES_PER_SLICE
    if (count >= this.changes.length) return false
    this.earlierAfter(count)
    return true
  }

  private earlierAfter(count: number): DataCursor {
    this.earlier ??= new DataCursor(this.initialState, this.stateKeys, this.earlierActivity, [])
    this.earlier.rewindTo(count)
    for (const { event } of this.changes.slice(this.earlier.applied, count))
      this.earlier.apply(event)
    return this.earlier
  }
}
