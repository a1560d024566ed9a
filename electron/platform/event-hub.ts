import type { AppEvent, AppState } from '../../shared/api/types.ts'

/** While there is a listener, the data folder is polled for changes by other processes. */
const POLL_MS = 500

export class EventHub {
  private readonly listeners = new Set<(event: AppEvent) => void>()
  private pollTimer: NodeJS.Timeout | undefined
  private publishedState = ''

  constructor(
    private readonly state: () => AppState,
    private readonly pollChanges: () => void,
  ) {}

  subscribe(listener: (event: AppEvent) => void): () => void {
    this.listeners.add(listener)
    this.pollTimer ??= setInterval(() => {
      this.publishState()
      this.pollChanges()
    }, POLL_MS).unref()
    return () => {
      this.listeners.delete(listener)
      if (this.listeners.size === 0) this.stopPolling()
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

  stopPolling(): void {
    clearInterval(this.pollTimer)
    this.pollTimer = undefined
    this.publishedState = ''
  }
}
