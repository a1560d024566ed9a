import type { DataEvent } from '../contract/events.ts'
import type { Json } from '../json.ts'
import { quote } from '../text.ts'
import { artifactsOf, deliveredFile, withoutFiles } from './files.ts'
import { countWhile } from './moment.ts'
import { Patcher } from './patch.ts'
import { sift } from './state-keys.ts'
import type { DeliveredFile, TurnData } from './view.ts'

type EarlierActivity = (id: string) => Json | undefined

/** The state, the activities and the files of a turn, now and at any earlier row. */
export class DataTrack {
  private readonly changes: { row: number; event: DataEvent }[] = []
  private readonly latest: DataCursor
  /** Kept between calls, since scrubbing and playback mostly move forward. */
  private earlier: DataCursor | null = null

  constructor(
    readonly initialState: Json,
    private readonly stateKeys: readonly string[] | null,
    private readonly earlierActivity: EarlierActivity,
  ) {
    this.latest = new DataCursor(initialState, stateKeys, earlierActivity)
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
    if (!this.earlier || this.earlier.applied > count) {
      this.earlier = new DataCursor(this.initialState, this.stateKeys, this.earlierActivity)
    }
    for (const { event } of this.changes.slice(this.earlier.applied, count))
      this.earlier.apply(event)
    return this.earlier.read()
  }
}

class DataCursor {
  state: Json
  applied = 0
  private readonly dropped = new Map<string, Json>()
  private readonly activities = new Map<string, Json>()
  private readonly files: DeliveredFile[] = []
  private readonly patcher = new Patcher()
  /** Values that belong to an event or to another turn are copied before the first patch. */
  private readonly owned = new WeakSet<object>()
  private cached: TurnData | null = null

  constructor(
    private readonly initialState: Json,
    private readonly stateKeys: readonly string[] | null,
    private readonly earlierActivity: EarlierActivity,
  ) {
    this.state = initialState
  }

  apply(offered: DataEvent): string | null {
    this.applied++
    this.cached = null
    const { kept: event, dropped } = sift(offered, this.stateKeys)
    for (const [key, value] of dropped) this.dropped.set(key, value)

    if (event.op === 'state') this.state = event.state
    else if (event.op === 'activity') {
      const stands = event.onlyIfNew && this.activity(event.id) !== undefined
      if (!stands) this.activities.set(event.id, event.content)
    } else if (event.op === 'custom') {
      if (event.name === 'file') this.files.push(deliveredFile(event.value))
    } else if (event.op === 'state-patch') {
      const { document, failure } = this.patcher.apply(this.own(this.state), event.patch)
      this.state = document
      return failure
    } else {
      const activity = event.needsSnapshot
        ? this.activity(event.id)
        : (this.activities.get(event.id) ?? {})
      if (activity === undefined) return `is for ${quote(event.id)}, which has had no snapshot`
      const { document, failure } = this.patcher.apply(this.own(activity), event.patch)
      if (!failure) this.activities.set(event.id, document)
      return failure
    }
    return null
  }

  read(): TurnData {
    this.cached ??= {
      state: this.state,
      dropped: Object.fromEntries(this.dropped),
      activities: [...this.activities].map(([id, content]) => ({ id, content })),
      files: [
        ...this.files,
        ...withoutFiles(artifactsOf(this.state), [
          ...artifactsOf(this.initialState),
          ...this.files,
        ]),
      ],
    }
    return this.cached
  }

  private activity(id: string): Json | undefined {
    return this.activities.get(id) ?? this.earlierActivity(id)
  }

  private own(value: Json): Json {
    if (typeof value !== 'object' || value === null || this.owned.has(value)) return value
    const copy = structuredClone(value)
    this.owned.add(copy)
    return copy
  }
}
