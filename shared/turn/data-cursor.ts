import type { DataEvent } from '../contract/events.ts'
import { cloneJson, type Json } from '../json.ts'
import { quote } from '../text.ts'
import { artifactsOf, deliveredFile, withoutFiles } from './files.ts'
import { Patcher, type PatchResult } from './patch.ts'
import { sift } from './state-keys.ts'
import type { DeliveredFile, TurnData } from './view.ts'

export type EarlierActivity = (id: string) => Json | undefined

/** Takes back one effect of the change with this number. */
type Undo = [change: number, undo: () => void]

/** The data of a turn after some number of its changes. */
export class DataCursor {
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
    /** Null for a cursor that never goes back. */
    private readonly undoLog: Undo[] | null,
  ) {
    this.state = initialState
  }

  apply(offered: DataEvent): string | null {
    this.applied++
    this.cached = null
    const { kept: event, dropped } = sift(offered, this.stateKeys)
    for (const [key, value] of dropped) this.put(this.dropped, key, value)

    if (event.op === 'state') this.setState(event.state)
    else if (event.op === 'activity') {
      const stands = event.onlyIfNew && this.activity(event.id) !== undefined
      if (!stands) this.put(this.activities, event.id, event.content)
    } else if (event.op === 'custom') {
      if (event.name !== 'file') return null
      this.files.push(deliveredFile(event.value))
      this.undoLog?.push([this.applied, () => this.files.pop()])
    } else if (event.op === 'state-patch') {
      const { document, failure } = this.patch(this.state, event.patch)
      this.setState(document)
      return failure
    } else {
      const activity = event.needsSnapshot
        ? this.activity(event.id)
        : (this.activities.get(event.id) ?? {})
      if (activity === undefined) return `is for ${quote(event.id)}, which has had no snapshot`
      const { document, failure } = this.patch(activity, event.patch)
      if (!failure) this.put(this.activities, event.id, document)
      return failure
    }
    return null
  }

  rewindTo(applied: number): void {
    if (!this.undoLog || applied >= this.applied) return
    while ((this.undoLog.at(-1)?.[0] ?? 0) > applied) this.undoLog.pop()?.[1]()
    this.applied = applied
    this.cached = null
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

  private setState(state: Json): void {
    const before = this.state
    if (state === before) return
    this.state = state
    this.undoLog?.push([this.applied, () => Object.assign(this, { state: before })])
  }

  private put(values: Map<string, Json>, key: string, value: Json): void {
    const before = values.get(key)
    values.set(key, value)
    this.undoLog?.push([
      this.applied,
      () => (before === undefined ? values.delete(key) : values.set(key, before)),
    ])
  }

  private patch(document: Json, patch: Json): PatchResult {
    const result = this.patcher.apply(this.own(document), patch)
    this.undoLog?.push([this.applied, result.revert])
    return result
  }

  private own(value: Json): Json {
    if (typeof value !== 'object' || value === null || this.owned.has(value)) return value
    const copy = cloneJson(value) as typeof value
    this.owned.add(copy)
    return copy
  }
}
