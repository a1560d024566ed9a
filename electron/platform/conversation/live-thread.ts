import { existsSync } from 'node:fs'
import type { ReplyCommand, TurnCommand } from '../../../shared/api/types.ts'
import type { Entry, SentAttachment } from '../../../shared/formats/entries.ts'
import type { Preferences } from '../../../shared/formats/settings.ts'
import { InputError, messageOf } from '../../../shared/input-error.ts'
import { abandonedCloses } from '../../../shared/turn/abandon.ts'
import type { Thread, Turn } from '../../../shared/turn/turn.ts'
import type { SendOptions, Target } from '../api.ts'
import { ApiError } from '../api-error.ts'
import type { Resolve } from '../calls/address-guard.ts'
import type { HealthTracker } from '../calls/health-tracker.ts'
import { maskerFor } from '../calls/mask.ts'
import type { LinkServer } from '../links/link-server.ts'
import { linkOrigins } from '../links/link-state.ts'
import type { FileStore } from '../store/file-store.ts'
import type { Locks } from '../store/locks.ts'
import { noSuchThread } from '../threads/thread-folder.ts'
import type { Journal } from './journal.ts'
import { planResume, planTurn, type TurnPlan, turnOf } from './plan.ts'
import { isAnswered, policyEntries, replyEntry, timeOn } from './replies.ts'
import { buildRequest, issueLinks } from './request.ts'
import { TurnRun } from './turn-run.ts'

export interface ThreadServices {
  locks: Locks
  files: FileStore
  links: LinkServer
  health: HealthTracker
  resolve: Resolve
  /** Aborted once the platform closes. */
  closing: AbortSignal
  preferences(): Preferences
  notify(level: 'info' | 'error', message: string): void
}

type Sending = SendOptions & { target: Target }

/** Long enough for another process to store a reply, and not for it to run a turn. */
const LOCK_WAIT_MS = 1000
/** An agent that asks for approval on every turn would otherwise be resumed for ever. */
const MOST_POLICY_RESUMES = 25

export function busy(where = ''): ApiError {
  return new ApiError(
    'conflict',
    `A turn is running on this thread${where}. Wait for it, or stop it.`,
  )
}

/** A thread in memory. It holds the thread's lock while it stores a reply or runs a turn. */
export class LiveThread {
  run: TurnRun | null = null
  /** Of the latest turn that was sent from this process. */
  target: Target | null = null
  private unlock: (() => void) | null = null
  private queue: Promise<unknown> = Promise.resolve()
  private waiting: (() => void)[] = []
  private failure: unknown

  constructor(
    readonly id: string,
    readonly journal: Journal,
    private readonly services: ThreadServices,
    /** Called when a turn begins or ends, and when something is logged between turns. */
    private readonly changed: (thread: LiveThread) => void,
  ) {}

  get view(): Thread {
    return this.journal.fold
  }

  send(command: TurnCommand, sending: Sending): Promise<Turn> {
    return this.exclusively(async () => {
      const plan = planTurn(this.view, command, sending.target.settings)
      await this.reviveLinks()
      return this.begin(plan, await issueLinks(this.id, plan.attachments, this.services), sending)
    })
  }

  async reply(command: ReplyCommand, sending: Sending): Promise<Turn | null> {
    const { settings, headers } = sending.target
    // The second of two clicks is told that the pause is answered, not that its resume is running.
    if (this.run) replyEntry(this.view, command, settings)
    return this.exclusively(async () => {
      await this.reviveLinks()
      this.journal.watchFor(headers)
      this.journal.append(replyEntry(this.view, command, settings))
      const paused = turnOf(this.view, command.turn)
      return isAnswered(paused) ? this.begin(planResume(this.view, paused), [], sending) : null
    })
  }

  async settled(): Promise<Turn> {
    await this.queue
    if (this.run) await new Promise<void>((resolve) => this.waiting.push(resolve))
    const turn = this.view.turns.at(-1)
    if (this.failure || !turn) throw this.failure ?? new InputError('This thread has no turn yet.')
    return turn
  }

  /** Logs what needs no lock, as it leaves turns and pauses as they are. */
  note(make: (view: Thread) => Entry | null): void {
    if (!this.run) this.journal.catchUp()
    const entry = make(this.view)
    if (!entry) return
    this.journal.append(entry)
    this.changed(this)
  }

  stamp(turn = turnOf(this.view, this.view.turns.length)): { turn: number; t: number } {
    return { turn: turn.number, t: this.run?.turn === turn ? this.run.now() : timeOn(turn) }
  }

  /** Whether a process died on this thread, or another is running a turn on it. */
  get unfinished(): boolean {
    return (
      !this.run && (this.journal.file.unterminated || this.view.turns.some(({ close }) => !close))
    )
  }

  /** Runs `work` with the lock held and the log read to its end. A turn that it begins keeps the lock. */
  exclusively<Result>(work: () => Promise<Result> | Result): Promise<Result> {
    const result = this.queue.then(async () => {
      if (this.run) throw busy()
      this.unlock = await this.services.locks.acquire(this.id, LOCK_WAIT_MS)
      if (!this.unlock) throw busy(' in another Turnscope')
      try {
        this.recover()
        return await work()
      } finally {
        if (!this.run) this.release()
      }
    })
    this.queue = result.catch(() => {})
    return result
  }

  /** With the lock held, a turn that is still open has no process behind it. */
  private recover(): void {
    const { journal } = this
    if (!existsSync(journal.file.path)) throw noSuchThread(this.id)
    journal.catchUp()
    if (journal.file.repairTail()) {
      this.services.notify(
        'info',
        `The last line of the thread "${this.view.title}" was torn, as after a crash, and was skipped.`,
      )
    }
    journal.catchUp()
    for (const close of abandonedCloses(this.view)) journal.append(close)
  }

  /** The agent may ask for a link that an earlier process issued. */
  private async reviveLinks(): Promise<void> {
    for (const origin of linkOrigins(this.view, this.id)) await this.services.links.revive(origin)
  }

  private begin(
    plan: TurnPlan,
    attachments: SentAttachment[],
    sending: Sending,
    resumes = 0,
  ): Turn {
    const { journal, services } = this
    const { target, stop } = sending
    if (services.closing.aborted) throw new ApiError('conflict', 'Turnscope is shutting down.')
    const { state, reason, fix, endpointMissing } = services.health.before(target)
    const why = maskerFor(target.headers)(reason ?? '')
    const request = buildRequest(this.view, plan, attachments, target)
    if (state === 'degraded') request.entry.degraded = why
    journal.file.keepOpen()
    const run: TurnRun = new TurnRun({
      journal,
      request,
      target,
      stop,
      resolve: services.resolve,
      ended: (failure) => this.ended(run, failure, sending, resumes),
    })
    this.run = run
    this.target = target
    this.failure = undefined
    this.changed(this)
    const detail = `The endpoint is unavailable. ${why}`
    const remedy = fix ? `${fix} Then test the endpoint again.` : undefined
    const cause = endpointMissing ? 'no-health-route' : undefined
    run.start(
      state === 'unavailable' ? { reason: 'unavailable', cause, detail, fix: remedy } : null,
    )
    return run.turn
  }

  private ended(run: TurnRun, failure: unknown, sending: Sending, resumes: number): void {
    this.run = null
    try {
      if (failure) throw failure
      this.services.health.noteTurn(sending.target, run.turn)
      if (!sending.neverApprove && !run.stopPressed) this.applyPolicy(run.turn, sending, resumes)
    } catch (error) {
      this.failure = error
      this.services.notify('error', messageOf(error))
    }
    if (!this.run) this.release()
  }

  private applyPolicy(turn: Turn, sending: Sending, resumes: number): void {
    const { closing, preferences, notify } = this.services
    if (turn.pauses.length === 0 || closing.aborted) return
    if (resumes === MOST_POLICY_RESUMES) {
      notify(
        'info',
        `The approval policy has resumed ${resumes} turns in a row. This pause waits for you.`,
      )
      return
    }
    const { target, defaultApprovalMode = preferences().approvalMode } = sending
    const entries = policyEntries(this.view, turn, target.settings, defaultApprovalMode)
    if (entries.length === 0) return
    this.journal.append(...entries)
    if (!isAnswered(turn)) return
    this.begin(planResume(this.view, turn), [], { ...sending, stop: undefined }, resumes + 1)
  }

  private release(): void {
    if (!this.unlock) return
    this.journal.file.close()
    this.changed(this)
    this.unlock()
    this.unlock = null
    for (const resolve of this.waiting.splice(0)) resolve()
  }
}
