import type { AppEvent, AppState } from '../../shared/api/types.ts'

/** While there is a listener, the data folder is polled for changes by other processes. */
const LOOK_EVERY_MS = 500

export class EventHub {
  private readonly listeners = new Set<(event: AppEvent) => void>()
  private lookout: NodeJS.Timeout | undefined
  private publishedState = ''

  constructor(
    private readonly state: () => AppState,
    private readonly lookForChanges: () => void,
  ) {}

  subscribe(listener: (event: AppEvent) => void): () => void {
    this.listeners.add(listener)
    this.lookout ??= setInterval(() => {
      this.publishState()
      this.lookForChanges()
    }, LOOK_EVERY_MS).unref()
    return () => {
      this.listeners.delete(listener)
      if (this.listeners.size === 0) this.stopLooking()
    }
  }

  publish(event: AppEvent): void {
    for (const listener of this.listeners) listener(event)
  }

  /** Publishes the state only if it has changed. */
  publishState(): void {
    if (this.listeners.size === 0) return
    const state = this.state()
    const text = JSON.stringify(state)
    if (text !== this.publishedState) this.publish({ event: 'state', state })
    this.publishedState = text
  }

  stopLooking(): void {
    clearInterval(this.lookout)
    this.lookout = undefined
    this.publishedState = ''
  }
}
