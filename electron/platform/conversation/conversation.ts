import { existsSync } from 'node:fs'
import type { AppEvent, Health, ReplyCommand, TurnCommand } from '../../../shared/api/types.ts'
import type { ApprovalMode } from '../../../shared/contract/approval-policy.ts'
import type {
  Entry,
  RecordingHeader,
  RequestEntry,
  SentAttachment,
  WindowPhases,
} from '../../../shared/formats/entries.ts'
import type { Injection } from '../../../shared/formats/injection.ts'
import type { Header, Preferences } from '../../../shared/formats/settings.ts'
import { InputError, messageOf } from '../../../shared/input-error.ts'
import { quote } from '../../../shared/text.ts'
import { abandonedCloses } from '../../../shared/turn/abandon.ts'
import { type ObservedRequest, observedEntries } from '../../../shared/turn/observed-request.ts'
import type { Thread, Turn } from '../../../shared/turn/turn.ts'
import { ApiError } from '../api-error.ts'
import type { Resolve } from '../calls/address-guard.ts'
import type { Ending } from '../calls/failures.ts'
import { maskerFor } from '../calls/mask.ts'
import type { LinkServer } from '../links/link-server.ts'
import { linkHasExpired, linkOrigins } from '../links/link-state.ts'
import type { ModelPlan } from '../model/api.ts'
import type { ProviderKeys } from '../model/keys.ts'
import type { WatchedTurn } from '../recent-turns.ts'
import type { FileStore } from '../store/file-store.ts'
import type { Locks } from '../store/locks.ts'
import type { Target } from '../target.ts'
import { noSuchThread } from '../threads/thread-ids.ts'
import type { ThreadLog } from '../threads/thread-log.ts'
import { ExchangeRecorder } from './exchange-recorder.ts'
import { planResume, planTurn, type TurnPlan, turnOf } from './plan.ts'
import { isAnswered, policyEntries, replyEntry, timeOn } from './replies.ts'
import { buildRequest, issueLinks } from './request.ts'
import { type Exchange, ownCall, type StopAt, TurnRun } from './turn-run.ts'

export interface ThreadServices {
  locks: Locks
  files: FileStore
  links: LinkServer
  health: { before(target: Target): Health; noteTurn(target: Target, turn: Turn): void }
  resolve: Resolve
  /** Aborted once the platform closes. */
  closing: AbortSignal
  keys: ProviderKeys
  /** A turn sent while Turnscope restarts the agent would blame the agent for not listening. */
  waitForRestart(agentId: string): Promise<void>
  turnBegan(turn: WatchedTurn): void
  turnEnded(turn: WatchedTurn): void
  preferences(): Preferences
  findAgent(named: RecordingHeader['agent']): Target | null
  publish(event: AppEvent): void
}

/** All except `stop` also apply to the turns that the approval policy resumes. */
export interface SendOptions {
  stop?: StopAt
  /** Overrides the conversation's target. */
  target?: Target
  /** The approval policy approves nothing. */
  neverApprove?: boolean
  /** A file goes out under the id that it is given, even if the thread has sent the same bytes. */
  exactFileIds?: boolean
  /** Overrides the preference. */
  defaultApprovalMode?: ApprovalMode
  /** It has no effect unless Turnscope plays the agent's model. */
  model?: ModelPlan
  /** The request's bytes are cut inside characters. */
  splitBody?: boolean
}

type Sending = SendOptions & { target: Target }

/** A run of another client's, which is already on its way to the agent. */
export interface ObservedRun {
  request: ObservedRequest
  secrets: Header[]
  injected: Injection | undefined
  target: Target
  exchange: Exchange
}

/** An agent that asks for approval on every turn would otherwise be resumed for ever. */
const MAX_POLICY_RESUMES = 25

const BUSY = 'A turn is running on this thread. Wait for it, or stop it.'
export const BUSY_ELSEWHERE =
  'A turn is running on this thread in another Turnscope. Wait for it, or stop it.'

/** One thread with all its branches. It runs one turn at a time, and holds the lock meanwhile. */
export class Conversation {
  run: TurnRun | null = null
  /** Where turns go. By default, to the stored agent that the recording names. */
  target: Target | undefined
  /** The target of the latest turn that this process sent. */
  lastTarget: Target | undefined
  /** Defaults for replies: those of a scenario's step, while it waits for the user. */
  replyOptions: SendOptions = {}
  private unlock: (() => void) | null = null
  private queue: Promise<unknown> = Promise.resolve()
  private observing: Promise<unknown> = Promise.resolve()
  private waiting: (() => void)[] = []
  private failure: unknown

  constructor(
    readonly id: string,
    readonly log: ThreadLog,
    private readonly services: ThreadServices,
    /** Called when a turn begins or ends, and when something is logged between turns. */
    private readonly changed: () => void,
  ) {}

  get view(): Thread {
    return this.log.fold
  }

  get path(): string {
    return this.log.file.path
  }

  /** Called after each entry is logged and folded. */
  onChange(listener: () => void): () => void {
    return this.log.onChange(listener)
  }

  /** Resolves once the request is logged. */
  async send(command: TurnCommand, options: SendOptions = {}): Promise<Turn> {
    const sending = this.withTarget(options)
    return this.exclusively(async () => {
      await this.services.waitForRestart(sending.target.id)
      const plan = planTurn(this.view, command, sending.target.settings)
      await this.reviveLinks()
      const sent = this.view.turns.flatMap(({ request }) => request.attachments)
      const files = options.exactFileIds
        ? plan.attachments
        : await this.services.files.withKnownIds(plan.attachments, sent)
      return this.begin(plan, await issueLinks(this.id, files, this.services), sending)
    })
  }

  /** Stores the reply. Resolves with the resuming turn once every pause is answered, else null. */
  async reply(command: ReplyCommand, options: SendOptions = {}): Promise<Turn | null> {
    const sending = this.withTarget({ ...this.replyOptions, ...options })
    const { settings, headers } = sending.target
    // After a double click, the second request gets "already answered", not "a turn is running".
    if (this.run) replyEntry(this.view, command, settings)
    return this.exclusively(async () => {
      await this.services.waitForRestart(sending.target.id)
      await this.reviveLinks()
      this.log.watchFor(headers)
      this.log.append(replyEntry(this.view, command, settings))
      const paused = turnOf(this.view, command.turn)
      return isAnswered(paused)
        ? this.begin(planResume(this.view, paused, settings), [], sending)
        : null
    })
  }

  /** Logs the run as a turn, after any that is running. Only its client answers its pauses. */
  async observe(run: ObservedRun): Promise<Turn> {
    const { secrets, injected, exchange } = run
    const turn = this.observing.then(async () => {
      await this.queue
      while (this.run) await new Promise<void>((resolve) => this.waiting.push(resolve))
      return this.exclusively(() => {
        const { replies, request } = observedEntries(this.view.turns, run.request)
        if (injected) request.observed = { ...request.observed, injected }
        this.log.watchFor(secrets)
        if (replies.length > 0) this.log.append(...replies)
        const target = { ...run.target, headers: secrets, probing: true }
        return this.startRun(request, exchange, { target, neverApprove: true }, 0, null)
      })
    })
    this.observing = turn.catch(() => {})
    return turn
  }

  /** The latest turn, once none runs. Rejects if it could not be logged, as on a full disk. */
  async settled(stopSignal?: AbortSignal): Promise<Turn> {
    const stop = (): void => this.stop()
    if (stopSignal?.aborted) stop()
    stopSignal?.addEventListener('abort', stop)
    await this.queue
    if (this.run) await new Promise<void>((resolve) => this.waiting.push(resolve))
    stopSignal?.removeEventListener('abort', stop)
    const turn = this.view.turns.at(-1)
    if (this.failure || !turn) throw this.failure ?? new InputError('This thread has no turn yet.')
    return turn
  }

  stop(): void {
    if (this.unfinished) {
      throw new ApiError('conflict', 'This turn runs in another Turnscope. Stop it there.')
    }
    this.run?.stop()
  }

  expireLink(linkTurn: number, attachmentId: string): void {
    this.note((view) => {
      const turn = turnOf(view, linkTurn)
      const attachment = turn.request.attachments.find(({ id, url }) => id === attachmentId && url)
      if (!attachment) {
        throw new ApiError('missing', `Turn ${linkTurn} has no link to ${quote(attachmentId)}.`)
      }
      if (linkHasExpired(view, { turn, attachment })) return null
      return { kind: 'expire', ...this.stamp(), attachmentId, name: attachment.name, linkTurn }
    })
  }

  /** With two windows, the first report is used. */
  noteWindowTiming(number: number, phases: WindowPhases): void {
    this.note((view) => {
      const turn = turnOf(view, number)
      const known = turn.events.some((entry) => entry.kind === 'timing' && entry.part === 'window')
      return known ? null : { kind: 'timing', ...this.stamp(turn), part: 'window', phases }
    })
  }

  /** Logs an entry that changes no turn or pause, and so needs no lock. */
  note(make: (view: Thread) => Entry | null): void {
    if (!this.run) this.log.catchUp()
    const entry = make(this.view)
    if (!entry) return
    this.log.append(entry)
    this.changed()
  }

  stamp(turn = turnOf(this.view, this.view.turns.length)): { turn: number; t: number } {
    return {
      turn: turn.number,
      t: this.run?.turn === turn ? this.run.recorder.now() : timeOn(turn),
    }
  }

  /** Reads what other processes have added, and closes a turn whose process died. */
  async refresh(): Promise<void> {
    if (!this.run) this.log.catchUp()
    if (!this.unfinished || this.services.locks.taken().has(this.id)) return
    // In a read-only folder the thread can still be read as it is.
    await this.exclusively(() => {}).catch(() => {})
  }

  private withTarget(options: SendOptions): Sending {
    const { agent } = this.view.header
    const target = options.target ?? this.target ?? this.services.findAgent(agent)
    if (target) return { ...options, target }
    throw new ApiError(
      'missing',
      `This thread was recorded with ${quote(agent.name)}. To continue it, add an agent at ${quote(agent.url)}.`,
    )
  }

  /** Whether a process died on this thread, or another is running a turn on it. */
  private get unfinished(): boolean {
    return !this.run && (this.log.file.unterminated || this.view.turns.some(({ close }) => !close))
  }

  /** Runs `work` with the lock held and the log read to its end. A turn that it begins keeps the lock. */
  private exclusively<Result>(work: () => Promise<Result> | Result): Promise<Result> {
    const result = this.queue.then(async () => {
      if (this.run) throw new ApiError('conflict', BUSY)
      this.unlock = await this.services.locks.acquire(this.id, BUSY_ELSEWHERE)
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

  /** While we hold the lock, a turn that is still open belongs to a dead process. */
  private recover(): void {
    const { log } = this
    if (!existsSync(log.file.path)) throw noSuchThread(this.id)
    log.catchUp()
    if (log.file.repairTail()) {
      this.notify(
        'info',
        `The last line of the thread "${this.view.title}" was incomplete, as after a crash, and was skipped.`,
      )
    }
    log.catchUp()
    for (const close of abandonedCloses(this.view)) log.append(close)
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
    const { services } = this
    const { target } = sending
    const { state, reason, fix, endpointMissing } = services.health.before(target)
    const why = maskerFor(target.headers)(reason ?? '')
    const request = buildRequest(this.view, plan, attachments, target)
    if (state === 'degraded') request.entry.degraded = why
    const detail = `The endpoint is unavailable. ${why}`
    const advice = fix ? `${fix} Then test the endpoint again.` : undefined
    const cause = endpointMissing ? 'no-health-route' : undefined
    const refusal: Ending | null =
      state === 'unavailable' ? { reason: 'unavailable', cause, detail, fix: advice } : null
    const call = ownCall(request, services.resolve, sending)
    return this.startRun(request.entry, call, sending, resumes, refusal)
  }

  private startRun(
    request: RequestEntry,
    exchange: Exchange,
    sending: Sending,
    resumes: number,
    refusal: Ending | null,
  ): Turn {
    const { log, services } = this
    const { target, stop } = sending
    if (services.closing.aborted) throw new ApiError('conflict', 'Turnscope is shutting down.')
    log.file.keepOpen()
    const recorder = new ExchangeRecorder(
      log,
      request,
      target.headers,
      services.keys,
      exchange.began,
    )
    const watched: WatchedTurn = {
      view: recorder.turn,
      agentId: target.id,
      headers: target.headers,
      plan: sending.model,
      now: () => recorder.now(),
      log: (entries) => this.logBeside(recorder.turn, entries),
      suspendLimits: () => run.suspendLimits(),
    }
    const run: TurnRun = new TurnRun(recorder, exchange, {
      stop,
      ended: (failure) => {
        services.turnEnded(watched)
        this.ended(run, failure, sending, resumes)
      },
    })
    this.run = run
    this.lastTarget = target
    this.failure = undefined
    services.turnBegan(watched)
    this.changed()
    run.start(refusal)
    return run.turn
  }

  /** Logs the agent's model calls and output for a turn, also after its close. */
  private logBeside(turn: Turn, entries: Entry[]): void {
    const findings = turn.findings.length
    try {
      if (!this.run) this.log.catchUp()
      this.log.append(...entries)
      if (!this.run && turn.findings.length > findings) this.changed()
    } catch {
      // The thread was deleted, or the disk is full, which the turn's own next entry reports.
    }
  }

  private ended(run: TurnRun, failure: unknown, sending: Sending, resumes: number): void {
    this.run = null
    try {
      if (failure) throw failure
      const { sizeWarning } = this.log
      if (sizeWarning) this.notify('info', sizeWarning)
      this.services.health.noteTurn(sending.target, run.turn)
      if (!sending.neverApprove && !run.stopPressed) this.applyPolicy(run.turn, sending, resumes)
    } catch (error) {
      this.failure = error
      this.notify('error', messageOf(error))
    }
    if (!this.run) this.release()
  }

  private applyPolicy(turn: Turn, sending: Sending, resumes: number): void {
    const { closing, preferences } = this.services
    if (turn.pauses.length === 0 || closing.aborted) return
    if (resumes === MAX_POLICY_RESUMES) {
      this.notify(
        'info',
        `The approval policy has resumed ${resumes} turns in a row. This pause waits for you.`,
      )
      return
    }
    const { target, defaultApprovalMode = preferences().approvalMode } = sending
    const entries = policyEntries(this.view, turn, target.settings, defaultApprovalMode)
    if (entries.length === 0) return
    this.log.append(...entries)
    if (!isAnswered(turn)) return
    this.begin(
      planResume(this.view, turn, target.settings),
      [],
      { ...sending, stop: undefined },
      resumes + 1,
    )
  }

  private notify(level: 'info' | 'error', message: string): void {
    this.services.publish({ event: 'notice', level, message })
  }

  private release(): void {
    if (!this.unlock) return
    this.log.file.close()
    this.changed()
    this.unlock()
    this.unlock = null
    for (const resolve of this.waiting.splice(0)) resolve()
  }
}
