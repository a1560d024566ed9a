import { type Actor, createActor } from 'xstate'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import type { CloseEntry, Entry, HeadEntry, Phase } from '../../../shared/formats/entries.ts'
import { messageOf } from '../../../shared/input-error.ts'
import { PROFILES } from '../../../shared/profiles/profiles.ts'
import { formatBytes } from '../../../shared/text.ts'
import { type LifecycleEvent, lifecycleMachine } from '../../../shared/turn/lifecycle.ts'
import type { Turn } from '../../../shared/turn/turn.ts'
import type { SendOptions, Target } from '../api.ts'
import type { Resolve } from '../calls/address-guard.ts'
import { Call, type Ending } from '../calls/call.ts'
import { maskerFor } from '../calls/mask.ts'
import { chunkEntries } from './chunks.ts'
import type { Journal } from './journal.ts'
import { limitClock } from './limit-clock.ts'
import type { TurnRequest } from './request.ts'

export interface RunSetting {
  journal: Journal
  request: TurnRequest
  target: Target
  resolve: Resolve
  stop: SendOptions['stop']
  /** `failure` is what kept the turn from being logged to its end. */
  ended(failure: unknown): void
}

const MOST_UNJUDGED_BYTES = 64 * 1024

/** The rules read these, and an agent does not copy a secret into them. */
const JUDGED_HEADERS = /^(?:content-type|content-encoding|cache-control|x-accel-buffering)$/

const round = (ms: number): number => Math.round(ms * 100) / 100

/** One turn on the wire: logs what the call observes, and does what the lifecycle decides. */
export class TurnRun {
  readonly turn: Turn
  stopPressed = false
  private readonly began = performance.now()
  private readonly lifecycle: Actor<typeof lifecycleMachine>
  private readonly call: Call
  private readonly store = { totalMs: 0, slowestMs: 0 }
  private phase: Phase = 'connecting'
  private lastByteAt: number | null = null
  private terminal: Turn['terminal'] = null
  private bodyBytes = 0
  private stopTimer: NodeJS.Timeout | undefined
  private over = false

  /** Logs the request, or throws. */
  constructor(private readonly setting: RunSetting) {
    const { journal, request, target, resolve, stop } = setting
    const { limits, profile, production } = request.entry.settings
    journal.watchFor(target.headers)
    this.log(request.entry)
    this.turn = journal.fold.turns[request.entry.turn - 1] as Turn

    const { severalRuns } = PROFILES[profile]
    this.lifecycle = createActor(lifecycleMachine, {
      clock: limitClock,
      input: { limits, severalRuns, now: () => this.now(), lastByteAt: () => this.lastByteAt },
    })
    const { url, headers } = request
    const body = JSON.stringify(request.entry.body)
    this.call = new Call(
      { url, headers, body, production, resolve, piecewise: stop && 'afterFrames' in stop },
      {
        sent: () => this.guard(() => this.sent()),
        head: (head, at) => this.guard(() => this.head(head, at)),
        chunk: (bytes, at) => this.guard(() => this.chunk(bytes, at)),
        close: (ending) => this.end(ending),
      },
    )
  }

  /** With a `refusal`, the turn ends without a call. */
  start(refusal: Ending | null): void {
    const { lifecycle, setting } = this
    lifecycle.on('limit', ({ limit, ms }) => {
      this.guard(() => this.log({ kind: 'limit', ...this.stamp(), limit, ms }))
    })
    lifecycle.on('abort', ({ reason }) => this.end({ reason }))
    lifecycle.subscribe(({ value }) => this.guard(() => this.enter(value)))
    lifecycle.start()
    if (setting.stop && 'afterMs' in setting.stop) {
      this.stopTimer = setTimeout(() => this.stop(), setting.stop.afterMs)
    }
    if (refusal) this.end(refusal)
    else this.guard(() => this.call.start())
  }

  /** Milliseconds since the request. */
  now(at = performance.now()): number {
    return round(at - this.began)
  }

  stop(): void {
    this.stopPressed = true
    this.tell({ type: 'STOP' })
  }

  suspendLimits(): void {
    this.tell({ type: 'SUSPEND_LIMITS' })
  }

  abandon(): void {
    this.end({ reason: 'abandoned' })
  }

  private stamp(at?: number): { turn: number; t: number } {
    return { turn: this.turn.number, t: this.now(at) }
  }

  private tell(event: LifecycleEvent): void {
    if (!this.over) this.lifecycle.send(event)
  }

  private log(...entries: Entry[]): void {
    const ms = this.setting.journal.append(...entries)
    this.store.totalMs += ms
    this.store.slowestMs = Math.max(this.store.slowestMs, ms)
  }

  /** A turn that cannot be logged must not go on, nor take the process with it. */
  private guard(step: () => void): void {
    try {
      if (!this.over) step()
    } catch (failure) {
      this.end({ reason: 'abandoned', detail: messageOf(failure) }, failure)
    }
  }

  private enter(phase: Phase): void {
    if (phase === this.phase) return
    this.phase = phase
    this.log({ kind: 'phase', ...this.stamp(), phase })
  }

  private sent(): void {
    this.log({ kind: 'sent', ...this.stamp() })
    this.tell({ type: 'SENT' })
  }

  private head({ status, headers }: Pick<HeadEntry, 'status' | 'headers'>, at: number): void {
    this.lastByteAt = this.now(at)
    const mask = maskerFor(this.setting.target.headers)
    const masked = headers.map(([name, value]): [string, string] => [
      name,
      JUDGED_HEADERS.test(name) ? value : mask(value),
    ])
    this.log({ kind: 'head', ...this.stamp(at), status, headers: masked })
    if (this.turn.unjudgedBody !== null) this.tell({ type: 'NO_STREAM' })
  }

  private chunk(bytes: Uint8Array, at: number): void {
    const { turn } = this
    this.lastByteAt = this.now(at)
    this.bodyBytes += bytes.length
    if (this.bodyBytes > SIZE_LIMITS.turnBytes) {
      const detail = `The turn is larger than ${formatBytes(SIZE_LIMITS.turnBytes)}, which is Turnscope's own limit. The turn was cut.`
      this.end({ reason: 'too-large', detail })
      return
    }
    this.log(...chunkEntries(turn.number, this.lastByteAt, bytes))
    if (turn.oversize) this.end({ reason: 'too-large' })
    else if (turn.unjudgedBody === null) this.advance()
    else if (this.bodyBytes > MOST_UNJUDGED_BYTES) this.end({ reason: 'not-a-stream' })
  }

  private advance(): void {
    const { marks, terminal, awaitsRun, frameCount } = this.turn
    const { stop } = this.setting
    const nextRunBegan = this.phase === 'closing' && terminal !== this.terminal
    this.terminal = terminal
    if (nextRunBegan || (this.phase === 'waiting' && marks.firstFrame !== null)) {
      this.tell({ type: 'FRAME' })
    }
    if (this.phase === 'streaming' && terminal) this.tell({ type: 'TERMINAL', last: !awaitsRun })
    if ((!terminal || awaitsRun) && stop && 'afterFrames' in stop && frameCount >= stop.afterFrames)
      this.stop()
  }

  private end(ending: Ending, earlierFailure?: unknown): void {
    if (this.over) return
    this.over = true
    this.call.abort()
    clearTimeout(this.stopTimer)

    const stamp = this.stamp()
    const close: CloseEntry = { kind: 'close', ...stamp, ...ending }
    const { totalMs, slowestMs } = this.store
    let failure = earlierFailure
    try {
      this.log(
        ...(ending.reason === 'stopped' ? [{ kind: 'stop', ...stamp } as const] : []),
        close,
        {
          kind: 'timing',
          ...stamp,
          part: 'store',
          totalMs: round(totalMs),
          slowestMs: round(slowestMs),
        },
      )
    } catch (error) {
      failure ??= error
      if (!this.turn.close) this.setting.journal.closeUnsaved(close)
    }
    if (this.lifecycle.getSnapshot().status === 'active') {
      this.lifecycle.send({ type: 'CLOSED', outcome: this.turn.outcome ?? 'failed' })
    }
    this.setting.ended(failure)
  }
}
