import {
  type ErrorEvent,
  mayFollow,
  type Reading,
  type RunEvent,
  type TerminalEvent,
  type Usage,
} from '../events/events.ts'
import type { LabelledPosition } from '../events/position.ts'

/** Follows the runs of a stream, and decides which of their ends counts for the turn. */
export class RunTracker {
  terminal: { event: TerminalEvent; at: LabelledPosition } | null = null
  usage: Usage[] = []
  private run: RunEvent | null = null
  private readonly failures: { run: RunEvent | null; error: ErrorEvent }[] = []
  private sawRequestedRun = false
  private wentOnAfterTerminal = false

  /** `requestedRunId` is empty for a capture. */
  constructor(
    private readonly requestedRunId: string,
    private readonly severalRuns: boolean,
    private readonly readsPastTerminal: boolean,
  ) {}

  /** The error of the requested run stays, whatever follows it. One of a replayed run does not. */
  get error(): ErrorEvent | null {
    if (!this.terminal) return null
    const wanted = this.requestedRunId || this.run?.runId
    // An agent that makes up its own ids gives no way to tell a replayed run from the requested one.
    const anyRun = this.requestedRunId !== '' && !this.sawRequestedRun
    const failure = this.failures.findLast(
      ({ run }) => anyRun || !run || run === this.run || run.runId === wanted,
    )
    return failure?.error ?? null
  }

  /** More is due after the terminal frame, so the platform does not close the stream. */
  get awaitsMore(): boolean {
    const event = this.terminal?.event
    if (!event) return false
    if (event.op === 'error') return this.run?.replayed === true && !this.sawRequestedRun
    const toolMayFollow =
      this.readsPastTerminal && !event.interrupts && Boolean(event.pendingCalls?.length)
    return event.replayed === true || this.wentOnAfterTerminal || toolMayFollow
  }

  accepts(reading: Reading): boolean {
    if (!this.terminal || (this.severalRuns && mayFollow(this.terminal.event, reading))) return true
    this.wentOnAfterTerminal ||= this.readsPastTerminal && reading.events[0]?.op === 'start'
    return this.readsPastTerminal
  }

  start(run: RunEvent): void {
    this.run = run
    if (run.runId === this.requestedRunId && !this.sawRequestedRun) {
      this.sawRequestedRun = true
      // The earlier runs were replays.
      this.usage = []
    }
    this.terminal = null
  }

  end(event: TerminalEvent, at: LabelledPosition): void {
    this.terminal = { event, at }
    this.wentOnAfterTerminal = false
    if (event.usage) this.usage = this.usage.concat(event.usage)
    if (event.op === 'error') this.failures.push({ run: this.run, error: event })
  }
}
