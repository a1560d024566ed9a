import type { LiveThread } from '../conversation/live-thread.ts'

const MOST_IDLE = 4

/**
 * The threads in memory: those that run, a few recent ones, and any that a caller still holds.
 * Each is there once, however many ask for it.
 */
export class ThreadCache {
  private readonly kept = new Map<string, LiveThread>()
  private readonly held = new Map<string, WeakRef<LiveThread>>()
  private readonly loading = new Map<string, Promise<LiveThread>>()
  private readonly collected = new FinalizationRegistry<string>((id) => {
    if (!this.peek(id)) this.held.delete(id)
  })

  get running(): LiveThread[] {
    return [...this.kept.values()].filter(({ run }) => run)
  }

  peek(id: string): LiveThread | undefined {
    return this.held.get(id)?.deref()
  }

  async get(id: string, load: () => Promise<LiveThread>): Promise<LiveThread> {
    const thread = this.peek(id) ?? (await (this.loading.get(id) ?? this.start(id, load)))
    this.keep(thread)
    return thread
  }

  keep(thread: LiveThread): void {
    this.kept.delete(thread.id)
    this.kept.set(thread.id, thread)
    const idle = [...this.kept.values()].filter(({ run }) => !run)
    for (const { id } of idle.slice(0, -MOST_IDLE)) this.kept.delete(id)
  }

  forget(id: string): void {
    this.kept.delete(id)
    this.held.delete(id)
  }

  private start(id: string, load: () => Promise<LiveThread>): Promise<LiveThread> {
    const loading = load()
      .then((thread) => {
        this.held.set(id, new WeakRef(thread))
        this.collected.register(thread, id)
        return thread
      })
      .finally(() => this.loading.delete(id))
    this.loading.set(id, loading)
    return loading
  }
}
