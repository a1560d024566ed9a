/** A time in which Turnscope itself did not run: it was suspended, or the machine slept. */
export interface Stall {
  /** Its end, by `performance.now()`. */
  at: number
  /** Its length on that clock. */
  ms: number
  /** Its length on the wall clock, which is longer where the system's clock stops in sleep. */
  wallMs: number
}

interface Timer {
  timeout?: NodeJS.Timeout
  check?: NodeJS.Immediate
}

const TICK_MS = 100
const SHORTEST_STALL_MS = 1000

/** A clock that stops while Turnscope is stalled, so that no agent is blamed for that time. */
export class StallClock {
  private readonly ticker = setInterval(() => this.tick(), TICK_MS).unref()
  private lastTick = performance.now()
  private lastWallTick = Date.now()
  private stalledMs = 0
  private stopped = false

  constructor(private readonly onStall: (stall: Stall) => void = () => {}) {}

  /** Reports a stall that has just ended. Call it before stamping anything that follows one. */
  tick(at = performance.now()): void {
    if (this.stopped || at < this.lastTick) return
    const wall = Date.now()
    const ms = at - this.lastTick
    const wallMs = Math.max(ms, wall - this.lastWallTick)
    this.lastTick = at
    this.lastWallTick = wall
    if (wallMs < SHORTEST_STALL_MS) return
    this.stalledMs += ms
    this.onStall({ at, ms, wallMs })
  }

  /** `performance.now()`, minus every stall so far. */
  now(at = performance.now()): number {
    this.tick(at)
    return at - this.stalledMs
  }

  /**
   * Node runs the timers that are due before it reads its sockets. That would blame an agent whose
   * bytes are already waiting, so each timer lets one read go first.
   */
  setTimeout(fire: () => void, ms: number): Timer {
    const due = this.now() + ms
    const timer: Timer = {}
    const wait = (left: number): void => {
      timer.timeout = setTimeout(() => {
        timer.check = setImmediate(() => {
          const stillLeft = due - this.now()
          if (stillLeft > 0) wait(stillLeft)
          else fire()
        })
      }, left)
    }
    wait(ms)
    return timer
  }

  clearTimeout({ timeout, check }: Timer): void {
    clearTimeout(timeout)
    clearImmediate(check)
  }

  stop(): void {
    this.stopped = true
    clearInterval(this.ticker)
  }
}
