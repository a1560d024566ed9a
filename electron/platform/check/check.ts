import { setTimeout as sleep } from 'node:timers/promises'
import { InputError } from '../../../shared/input-error.ts'
import { PROFILES } from '../../../shared/profiles/profiles.ts'
import { firstError } from '../../../shared/rules/finding.ts'
import {
  CHECKS,
  type CheckId,
  checksOf,
  type Prompts,
  promptMistakes,
  turnBudget,
} from '../../../shared/scenario/checks.ts'
import type { CheckResult, CheckRun } from '../../../shared/scenario/results.ts'
import type { HealthReply, Platform, Target } from '../api.ts'
import type { RunControl } from '../scenarios/runner.ts'
import { judgeEndings, judgeFirstFrame, judgeHeartbeat, otherErrors } from './across-turns.ts'
import { checkAuth } from './auth.ts'
import { judgeEndpoints, probeHealth } from './endpoints.ts'
import { checkIdempotency } from './idempotency.ts'
import {
  checkForkIsolation,
  checkLongIds,
  checkThreadIsolation,
  judgeContext,
  MAIN,
  tellAndAsk,
} from './memory.ts'
import { cutBy, streamed, wasNotReached } from './reading.ts'
import { checkExpiredLink, checkStopRecovery } from './recovery.ts'
import { AgentLost, type Evidence, fail, Session, untested } from './session.ts'

const RESTART_PATIENCE_MS = 30_000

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
  control: RunControl<CheckRun> = {},
): Promise<CheckRun> {
  const [mistake] = promptMistakes(prompts)
  if (mistake) throw new InputError(`\`${mistake.key}\`: ${mistake.message}`)
  // The limits are part of what is checked, and the refusals that it asks for are no failures.
  const probing = { ...target, probing: true, settings: { ...target.settings, debugging: false } }
  return new Check(platform, probing, prompts, control).toTheEnd()
}

class Check {
  private readonly started = performance.now()
  private readonly found = new Map<CheckId, Evidence>()
  private readonly ids: CheckId[]
  private readonly session: Session
  private readonly run: CheckRun
  private health: HealthReply | null = null

  constructor(
    platform: Platform,
    target: Target,
    prompts: Prompts,
    private readonly control: RunControl<CheckRun>,
  ) {
    const profile = PROFILES[target.settings.profile]
    this.ids = checksOf(profile)
    this.session = new Session(platform, target, prompts, {
      signal: control.signal,
      onThread: control.onThread,
      onTurn: () => {
        this.run.turnsSent++
        this.changed()
      },
    })
    this.run = {
      agentName: target.settings.name,
      status: 'running',
      activity: null,
      turnsSent: 0,
      mostTurns: turnBudget(profile, target.headers.length, prompts).most,
      checks: [],
      otherErrors: [],
      threads: [],
      durationMs: 0,
    }
  }

  async toTheEnd(): Promise<CheckRun> {
    const { session, found, run } = this
    let unreached = 'The check was cancelled first.'
    try {
      await this.probe()
    } catch (error) {
      if (error instanceof AgentLost) unreached = this.lost(error)
      else if (!this.control.signal?.aborted) throw error
    }
    const cancelled = this.control.signal?.aborted ?? false
    const complete = !cancelled && this.ids.every((id) => found.has(id) || id in ACROSS_TURNS)
    for (const [id, judge] of Object.entries(ACROSS_TURNS)) {
      const evidence = judge(session)
      // A part of the turns can show a fault, but not that there is none.
      if (complete || evidence.verdict === 'fail') found.set(id as CheckId, evidence)
    }
    for (const id of this.ids) if (!found.has(id)) found.set(id, untested(unreached))
    run.otherErrors = otherErrors(
      session,
      this.ids.flatMap((id) => found.get(id) ?? []),
    )
    const failed =
      run.otherErrors.length > 0 || this.ids.some((id) => found.get(id)?.verdict === 'fail')
    run.status = cancelled ? 'cancelled' : failed ? 'failed' : 'passed'
    this.changed(null)
    return run
  }

  private async probe(): Promise<void> {
    const { session, found } = this
    const { prompts, target } = session
    this.changed('Calling the endpoints')
    this.health = await probeHealth(session, target)
    const hello = await session.send({ id: 'hello', send: prompts.hello, thread: MAIN })
    if (!streamed(hello.turn) && !cutBy(hello.turn)) throw new AgentLost(hello)
    if (streamed(hello.turn)) found.set('endpoints', judgeEndpoints(session, this.health))

    this.changed('Telling a word, and asking for it')
    const memory = await tellAndAsk(session, this.control.pause && (() => this.awaitRestart()))
    found.set('endpoints', judgeEndpoints(session, this.health))
    found.set('context', judgeContext(session, memory))

    await this.try('thread-isolation', 'Asking another thread for the word', () =>
      checkThreadIsolation(session, memory),
    )
    await this.try('fork-isolation', 'Asking a branch for the word', () =>
      checkForkIsolation(session, memory),
    )
    await this.try('long-ids', 'Trying two ids that are equal as doubles', () =>
      checkLongIds(session),
    )
    await this.try('idempotency', 'Resending a completed run', () =>
      checkIdempotency(session, hello, memory),
    )
    if (prompts.slow.trim() && this.ids.includes('heartbeat')) {
      this.changed('Waiting for the slow turn')
      await session.send({ send: prompts.slow, thread: 'heartbeat' })
    }
    await this.try('auth', 'Sending missing and wrong headers', () =>
      checkAuth(session, this.health),
    )
    // These two come last, as they are the likeliest to bring an agent down.
    await this.try('stop-recovery', 'Stopping a turn', () => checkStopRecovery(session, hello))
    await this.try('expired-link', 'Sending an expired link', () => checkExpiredLink(session))
  }

  private async try(id: CheckId, activity: string, check: () => Promise<Evidence>): Promise<void> {
    if (!this.ids.includes(id)) return
    const obstacle = this.obstacleTo(id)
    this.changed(activity)
    this.found.set(id, obstacle ? untested(obstacle) : await check())
  }

  private obstacleTo(id: CheckId): string | null {
    if (id !== 'thread-isolation' && id !== 'fork-isolation' && id !== 'long-ids') return null
    if (this.found.get('context')?.verdict !== 'pass') {
      return 'It needs `context` to pass: an agent that remembers nothing leaks nothing.'
    }
    return this.found.get('thread-isolation')?.verdict === 'fail'
      ? 'It needs `thread-isolation` to pass: any two threads share their context.'
      : null
  }

  private async awaitRestart(): Promise<void> {
    const { session, control } = this
    this.changed('Waiting for you to restart the agent')
    await control.pause?.()
    this.changed('Waiting for the agent to come back')
    const deadline = performance.now() + RESTART_PATIENCE_MS
    while (
      (await probeHealth(session, session.target))?.status === null &&
      performance.now() < deadline
    ) {
      await sleep(250, undefined, { signal: control.signal })
    }
  }

  /** Returns why the other checks are untested. */
  private lost({ probe, message }: AgentLost): string {
    const { session, found } = this
    if (probe === session.probes[0] || !wasNotReached(probe.turn)) {
      found.set('endpoints', judgeEndpoints(session, this.health))
    } else {
      found.set(
        'endpoints',
        fail(
          `The agent stopped answering during the check. ${message}`,
          [probe],
          firstError(probe.turn)?.fix,
        ),
      )
    }
    return cutBy(probe.turn)
      ? 'It needs a turn that starts: see `first-frame`.'
      : 'It needs a run that streams: see `endpoints`.'
  }

  private changed(activity = this.run.activity): void {
    const checks = this.ids.flatMap((id): CheckResult[] => {
      const evidence = this.found.get(id)
      if (!evidence) return []
      const { title, fix, byHand = null } = CHECKS[id]
      const { verdict, detail, probes } = evidence
      return [
        {
          id,
          title,
          verdict,
          detail,
          fix: evidence.fix ?? fix,
          byHand,
          turns: probes.map(({ link }) => link),
        },
      ]
    })
    const durationMs = performance.now() - this.started
    Object.assign(this.run, {
      activity,
      checks,
      durationMs,
      threads: this.session.player.threadIds,
    })
    this.control.onChange?.(this.run)
  }
}
