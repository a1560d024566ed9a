import type { Limits } from '../../../shared/contract/limits.ts'
import { PROFILES } from '../../../shared/profiles/profiles.ts'
import { type Prompts, WORD } from '../../../shared/scenario/checks.ts'
import type { TurnLink, Verdict } from '../../../shared/scenario/results.ts'
import type { Step } from '../../../shared/scenario/step-schema.ts'
import type { Turn } from '../../../shared/turn/turn.ts'
import type { Platform, Target } from '../api.ts'
import { Player, type PlayerOptions } from '../scenarios/player.ts'
import { cutBy, describeEnd, wasNotReached } from './reading.ts'

export interface Probe {
  turn: Turn
  link: TurnLink
  /** `refusal` is a turn that the agent may refuse, such as one with a wrong header. */
  role: 'ordinary' | 'special' | 'refusal'
}

export interface Evidence {
  verdict: Verdict
  detail: string
  probes: Probe[]
  /** Closer than the check's general fix. */
  fix?: string | undefined
}

const evidence =
  (verdict: Verdict) =>
  (detail: string, probes: Probe[] = [], fix?: string): Evidence => ({
    verdict,
    detail,
    probes,
    fix,
  })

export const pass = evidence('pass')
export const fail = evidence('fail')
export const untested = evidence('untested')

/** Nothing more can be learnt from this agent. */
export class AgentLost extends Error {
  constructor(readonly probe: Probe) {
    super(describeEnd(probe.turn))
  }
}

const LEAST_PATIENCE_MS = 10_000

/** The turns of one run of the check. */
export class Session {
  readonly probes: Probe[] = []
  /** Turns that failed a check by themselves. They count against no other. */
  readonly blamed = new Set<Probe>()
  readonly player: Player
  readonly limits: Limits
  readonly signal: AbortSignal | undefined
  /** An ordinary turn has missed the first-frame limit. */
  startsLate = false

  constructor(
    readonly platform: Platform,
    readonly target: Target,
    readonly prompts: Prompts,
    options: Pick<PlayerOptions, 'signal' | 'onThread' | 'onTurn'>,
  ) {
    this.signal = options.signal
    this.player = new Player(platform, target, {
      ...options,
      title: 'Check',
      by: 'check',
      neverApprove: true,
    })
    this.limits = { ...PROFILES[target.settings.profile].limits, ...target.settings.limits }
  }

  get ordinary(): Probe[] {
    return this.probes.filter((probe) => probe.role === 'ordinary' && !this.blamed.has(probe))
  }

  telling(word: string): string {
    return this.prompts.remember.replaceAll(WORD, word)
  }

  /** Throws `AgentLost` where the agent is gone, or sends nothing however long we wait. */
  async send(step: Step, role: Probe['role'] = 'ordinary', target = this.target): Promise<Probe> {
    const played = await this.player.play(step, this.startsLate ? this.patient(target) : target)
    if (!played) throw new Error('Every step of the check sends a turn.')
    const probe = { turn: played.last, link: this.player.linkTo(step.thread, played.last), role }
    this.probes.push(probe)
    if (role !== 'ordinary') return probe
    const late = cutBy(probe.turn) === 'first-frame'
    if (wasNotReached(probe.turn) || (late && this.startsLate)) throw new AgentLost(probe)
    this.startsLate ||= late
    return probe
  }

  /** A failure that this one turn accounts for. */
  blame(probe: Probe, detail: string, others: Probe[] = []): Evidence {
    this.blamed.add(probe)
    return fail(detail, [...others, probe])
  }

  /** Once `first-frame` has failed, cutting more turns at that limit would only hide the rest. */
  private patient(target: Target): Target {
    const wait = Math.max(LEAST_PATIENCE_MS, 3 * (this.limits['first-frame'] ?? 0))
    const limits = { ...target.settings.limits, 'first-frame': wait }
    return { ...target, settings: { ...target.settings, limits } }
  }
}
