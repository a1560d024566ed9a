import { InputError } from '../../../shared/input-error.ts'
import { PROFILES } from '../../../shared/profiles/profiles.ts'
import { firstError } from '../../../shared/rules/finding.ts'
import { type CheckPlan, mostTurns } from '../../../shared/scenario/check-plan.ts'
import { type CheckId, type Prompts, promptMistakes } from '../../../shared/scenario/checks.ts'
import { isReady } from '../../../shared/scenario/readiness.ts'
import type { CheckRun } from '../../../shared/scenario/results.ts'
import type { HealthReply, Platform, Target } from '../api.ts'
import type { RunControl } from '../scenarios/runner.ts'
import { judgeEndings, judgeFirstFrame, judgeHeartbeat, otherErrors } from './across-turns.ts'
import { Approvals } from './approvals.ts'
import { checkAuth } from './auth.ts'
import { checkConcurrency } from './concurrency.ts'
import { judgeEndpoints, probeHealth } from './endpoints.ts'
import { checkIdempotency } from './idempotency.ts'
import {
  checkForkHistory,
  checkForkIsolation,
  checkLongIds,
  checkThreadIsolation,
  judgeContext,
  MAIN,
  type Memory,
  tellAndAsk,
} from './memory.ts'
import { checkModelFailure, checkStopCancels, checkUnicode, holdPastLimits } from './model-side.ts'
import { cutBy, lostConnection, streamed, wasNotReached } from './reading.ts'
import { checkExpiredLink, checkStopRecovery } from './recovery.ts'
import { checkRestart, waitForHealth } from './restart.ts'
import { CheckResults, type Judgement } from './results.ts'
import { AgentLost, fail, Session, untested } from './session.ts'
import { checkStopInTool, checkToolCall } from './tools.ts'

export interface CheckControl extends RunControl<CheckRun> {
  allowApprove?: boolean
}

const ACROSS_TURNS = {
  'first-frame': judgeFirstFrame,
  'clean-ending': judgeEndings,
  heartbeat: judgeHeartbeat,
}

/** With `control.pause`, the check waits for the user to restart the agent before it asks for the word. */
export function runCheck(
  platform: Platform,
  target: Target,
  prompts: Prompts,
  control: CheckControl = {},
): Promise<CheckRun> {
  const [mistake] = promptMistakes(prompts)
  if (mistake) throw new InputError(`\`${mistake.key}\`: ${mistake.message}`)
  const model = platform.models.info(target.id)
  if (model?.hold) throw new InputError("The model's calls wait for you. Turn Hold off first.")
  if (model?.source === 'recording') {
    throw new InputError(
      'The check sends new random words, which a recording cannot answer. Use the stand-in or a provider as the model.',
    )
  }
  const plan = {
    profile: PROFILES[target.settings.profile],
    headerCount: target.headers.length,
    prompts,
    model: model !== null,
    started: platform.processes.info(target.id) !== null,
    allowApprove: control.allowApprove ?? false,
  }
  // The limits are part of what is checked, and the refusals that it asks for are no failures.
  const probing = { ...target, probing: true, settings: { ...target.settings, debugging: false } }
  return new Check(platform, probing, plan, control).toTheEnd()
}

class Check {
  private readonly began = performance.now()
  private readonly session: Session
  private readonly results: CheckResults
  private readonly run: CheckRun
  private health: HealthReply | null = null

  constructor(
    platform: Platform,
    target: Target,
    private readonly plan: CheckPlan,
    private readonly control: CheckControl,
  ) {
    this.session = new Session(platform, target, plan.prompts, {
      signal: control.signal,
      onThread: control.onThread,
      onTurn: () => {
        this.run.turnsSent++
        this.changed()
      },
    })
    this.results = new CheckResults(this.session, plan)
    this.run = {
      agentName: target.settings.name,
      status: 'running',
      ready: false,
      activity: null,
      turnsSent: 0,
      mostTurns: mostTurns(plan),
      checks: [],
      otherErrors: [],
      threads: [],
      durationMs: 0,
    }
  }

  async toTheEnd(): Promise<CheckRun> {
    const { session, results, run } = this
    let unreached = 'The check was cancelled first.'
    let complete = true
    try {
      await this.probe()
    } catch (error) {
      const culprit = this.crashedIn()
      complete = error instanceof AgentLost && culprit !== undefined
      if (complete) unreached = `The agent stopped answering: see \`${culprit}\`.`
      else if (error instanceof AgentLost) unreached = this.lost(error)
      else if (!this.control.signal?.aborted) throw error
    }
    if (this.crashedIn()) {
      // The crash also cut the turns that were waiting beside that check.
      for (const probe of session.probes) {
        if (lostConnection(probe.turn)) session.blamed.add(probe)
      }
    }
    const cancelled = this.control.signal?.aborted ?? false
    for (const [id, judge] of Object.entries(ACROSS_TURNS)) {
      const evidence = judge(session)
      // Some of the turns can prove a fault, but cannot prove that there is none.
      if ((complete && !cancelled) || evidence.verdict === 'fail')
        results.set(id as CheckId, evidence)
    }
    for (const id of results.ids) if (!results.get(id)) results.set(id, untested(unreached))
    run.otherErrors = otherErrors(
      session,
      results.evidence,
      results.verdictOf('first-frame') === 'fail',
    )
    const failed =
      run.otherErrors.length > 0 || results.evidence.some(({ verdict }) => verdict === 'fail')
    run.status = cancelled ? 'cancelled' : failed ? 'failed' : 'passed'
    run.ready = isReady({ ...run, checks: results.list() })
    this.changed(null)
    return run
  }

  private async probe(): Promise<void> {
    const { session, results } = this
    const memory = await this.probeMemory()
    await this.try('unicode', 'Sending text that is cut inside characters', () =>
      checkUnicode(session),
    )
    let canOverlap = false
    await this.try('concurrency', 'Talking on five threads at once', async () => {
      const concurrency = await checkConcurrency(session, this.health, memory)
      canOverlap = concurrency.canOverlap
      return concurrency.evidence
    })

    // Beside a turn that waits, an agent that serves one user at a time would fail every check.
    const waiting = this.sendSlowTurns(canOverlap)
    waiting.catch(() => {})
    if (!canOverlap) await this.waitFor(waiting)
    try {
      await this.probeHardTurns()
    } catch (error) {
      await waiting.catch(() => {})
      throw error
    }
    await this.waitFor(waiting)

    if (memory.restarted && !this.plan.started) {
      const context = results.get('context')
      results.set(
        'restart',
        context?.verdict === 'pass'
          ? context
          : untested('See `context`, which was asked after your restart.'),
      )
    } else await this.try('restart', 'Restarting the agent', () => checkRestart(session))
  }

  private async probeMemory(): Promise<Memory> {
    const { session, results } = this
    this.changed('Calling the endpoints')
    this.health = await probeHealth(session, session.target)
    const hello = await session.send({ id: 'hello', send: session.prompts.hello, thread: MAIN })
    if (!streamed(hello.turn) && !cutBy(hello.turn)) throw new AgentLost(hello)
    if (streamed(hello.turn)) results.set('endpoints', judgeEndpoints(session, this.health))

    this.changed('Giving the agent a word, and asking for it')
    const memory = await tellAndAsk(session, this.control.pause && (() => this.awaitRestart()))
    results.set('endpoints', judgeEndpoints(session, this.health))
    results.set('context', judgeContext(session, memory))

    await this.try('thread-isolation', 'Asking another thread for the word', () =>
      checkThreadIsolation(session, memory),
    )
    const branches = 'Asking branches for the word'
    await this.try('fork-isolation', branches, () => checkForkIsolation(session, memory))
    await this.try('fork-history', branches, () => checkForkHistory(session, memory))
    await this.try('long-ids', 'Trying two ids that are equal as doubles', () =>
      checkLongIds(session),
    )
    await this.try('idempotency', 'Resending a completed run', () =>
      checkIdempotency(session, hello, memory),
    )
    return memory
  }

  private async sendSlowTurns(atOnce: boolean): Promise<void> {
    const { session } = this
    if (!this.results.ids.includes('heartbeat')) return
    const { slow } = session.prompts
    const held = session.callsModel ? holdPastLimits(session) : null
    if (!atOnce) await held
    await Promise.all([held, slow.trim() && session.send({ send: slow, thread: 'heartbeat' })])
  }

  private async waitFor(slowTurns: Promise<void>): Promise<void> {
    const { callsModel, prompts } = this.session
    if (this.results.ids.includes('heartbeat') && (callsModel || prompts.slow.trim())) {
      this.changed('Waiting for a slow turn to run longer than the limits')
    }
    await slowTurns
  }

  /** One at a time, and those last that may crash an agent, so that a crash has one cause. */
  private async probeHardTurns(): Promise<void> {
    const { session } = this
    const approvals = new Approvals(session, this.results)
    await this.try('auth', 'Sending missing and wrong headers', () =>
      checkAuth(session, this.health),
    )
    await this.try('tool-call', 'Running a tool', () => checkToolCall(session))
    await this.try('reject', 'Rejecting an approval', () => approvals.checkReject())
    await this.try('message-over-pause', 'Sending a message instead of an approval', () =>
      approvals.checkMessageOverPause(),
    )
    await this.try('approve-once', 'Sending an approval twice', () => approvals.checkApproveOnce())
    await this.try('stop-recovery', 'Stopping a turn', () => checkStopRecovery(session))
    await this.try('stop-in-tool', 'Stopping a tool', () => checkStopInTool(session))
    await this.try('stop-cancels', 'Stopping a model call', () => checkStopCancels(session))
    await this.try('expired-link', 'Sending an expired link', () => checkExpiredLink(session))
    await this.try('model-failure', 'Making the model fail', () => checkModelFailure(session))
  }

  private async try(id: CheckId, activity: string, check: () => Promise<Judgement>): Promise<void> {
    const { results } = this
    if (!results.ids.includes(id)) return
    const obstacle = results.obstacleTo(id)
    if (!obstacle) this.changed(activity)
    results.set(id, obstacle ?? (await check()))
  }

  private async awaitRestart(): Promise<void> {
    this.changed('Waiting for you to restart the agent')
    await this.control.pause?.()
    this.changed('Waiting for the agent to come back')
    await waitForHealth(this.session)
  }

  /** The failed check in which a hard turn lost its connection. */
  private crashedIn(): CheckId | undefined {
    return this.results.ids.find((id) => {
      const { verdict, probes = [] } = this.results.get(id) ?? {}
      const lostOne = probes.some(({ role, turn }) => role === 'special' && lostConnection(turn))
      return verdict === 'fail' && lostOne
    })
  }

  /** Returns why the other checks are untested. */
  private lost({ probe, message }: AgentLost): string {
    const { session, results } = this
    if (probe === session.probes[0] || !wasNotReached(probe.turn)) {
      results.set('endpoints', judgeEndpoints(session, this.health))
    } else {
      const detail = `The agent stopped answering during the check. ${message}`
      results.set('endpoints', fail(detail, [probe], firstError(probe.turn)?.fix))
    }
    return cutBy(probe.turn)
      ? 'It needs a turn that starts: see `first-frame`.'
      : 'It needs a run that streams: see `endpoints`.'
  }

  private changed(activity = this.run.activity): void {
    Object.assign(this.run, {
      activity,
      checks: this.results.list(),
      durationMs: performance.now() - this.began,
      threads: this.session.player.threadIds,
    })
    this.control.onChange?.(this.run)
  }
}
