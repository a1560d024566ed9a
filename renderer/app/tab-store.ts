import { useSyncExternalStore } from 'react'
import { isJsonObject, parseJson } from '../../shared/json.ts'
import { Cell } from './cell.ts'

/** Values by key that belong to this tab. They outlive their component, and a reload. */
export class TabStore<Value> {
  private cell: Cell<Readonly<Record<string, Value>>> | undefined

  constructor(private readonly name: string) {}

  /** Read on first use, since the report shares components and may have no storage. */
  private get values(): Cell<Readonly<Record<string, Value>>> {
    if (this.cell) return this.cell
    const stored = parseJson(sessionStorage.getItem(this.name) ?? '')
    this.cell = new Cell(isJsonObject(stored) ? (stored as Record<string, Value>) : {})
    return this.cell
  }

  all = (): Readonly<Record<string, Value>> => this.values.get()

  subscribe = (listener: () => void): (() => void) => this.values.subscribe(listener)

  /** Undefined removes the key. */
  set(key: string, value: Value | undefined): void {
    const { [key]: old, ...others } = this.all()
    if (value === old) return
    this.values.set(value === undefined ? others : { ...others, [key]: value })
    try {
      sessionStorage.setItem(this.name, JSON.stringify(this.all()))
    } catch {
      // Over the browser's quota, the values last until a reload. Older ones must not come back.
      sessionStorage.removeItem(this.name)
    }
  }
}

export function useTabStore<Value>(store: TabStore<Value>): Readonly<Record<string, Value>> {
  return useSyncExternalStore(store.subscribe, store.all)
}
