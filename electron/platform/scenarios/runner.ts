import { runInNewContext } from 'node:vm'
import type { BuiltInAgent } from '../../../scenarios/agents/built-in-agent.ts'
import { agentSettingsSchema } from '../../../shared/formats/settings.ts'
import { InputError, messageOf } from '../../../shared/input-error.ts'
import { expectationOf } from '../../../shared/scenario/default-expectations.ts'
import {
  courseFailures,
  failuresOf,
  findingFailures,
  type Played,
} from '../../../shared/scenario/expectations.ts'
import type { ScenarioRun, StepResult } from '../../../shared/scenario/results.ts'
import type { Scenario } from '../../../shared/scenario/schema.ts'
import type { Step } from '../../../shared/scenario/step-schema.ts'
import { describeStep, editsOrganisation } from '../../../shared/scenario/steps.ts'
import { drawValues, fillIn } from '../../../shared/scenario/values.ts'
import { quote } from '../../../shared/text.ts'
import type { Conversation, Platform, Target } from '../api.ts'
import { ApiError } from '../api-error.ts'
import type { LoadedScenario } from './load.ts'
import { Player } from './player.ts'
import { startPrivateAgent } from './private-agent.ts'

/** How the caller follows and controls a run. */
export interface RunControl<Run> {
  signal?: AbortSignal
  onChange?(run: Run): void
  onThread?(thread: Conversation): void
  /** Resolves when the user lets the run go on, or once `done` does. */
  pause?(done?: Promise<void>): Promise<void>
}

export interface ScenarioControl extends RunControl<ScenarioRun> {
  /** A failed turn or a warning fails any step that does not expect it. */
  strict?: boolean
}

export interface Opponent {
  target: Target
  /** A private copy of it is started, and takes the place of the target's address. */
  builtIn?: BuiltInAgent
}

export function refuseUnplayable(scenario: Scenario, { builtIn }: Opponent): void {
  if (!editsOrganisation(scenario) || builtIn?.organisationFile) return
  throw new InputError(
    `${quote(scenario.name)} edits the sample agent's organisation, so it runs against the built-in sample agent only.`,
  )
}

export async function runScenario(
  platform: Platform,
  { scenario, folder }: LoadedScenario,
  opponent: Opponent,
  control: ScenarioControl = {},
): Promise<ScenarioRun> {
  refuseUnplayable(scenario, opponent)
  const started = performance.now()
  const steps = stepsOf(scenario, control.strict).map(({ step, label }) => {
    const result: StepResult = { label, status: 'pending', failures: [], turns: [] }
    return { step, result, played: null as Played | null }
  })
  const run: ScenarioRun = {
    name: scenario.name,
    status: 'running',
    steps: steps.map(({ result }) => result),
    threads: [],
    durationMs: 0,
  }
  const changed = (): void => {
    run.threads = player.threadIds
    run.durationMs = performance.now() - started
    control.onChange?.(run)
  }
  const copy = opponent.builtIn && (await startPrivateAgent(opponent.builtIn, platform.models))
  const player = new Player(platform, targetFor(scenario, opponent.target, copy?.url), {
    title: scenario.name,
    signal: control.signal,
    onThread: control.onThread,
    folder,
    organisationPath: copy?.organisationPath,
    onTurn(link) {
      run.steps.find(({ status }) => status === 'running')?.turns.push(link)
      changed()
    },
  })
  try {
    for (const [index, item] of steps.entries()) {
      const { step, result } = item
      if (index > 0 && control.pause) await player.waitBefore(step, control.pause)
      if (control.signal?.aborted) break
      result.status = 'running'
      changed()
      const { played, failures, onCourse } = await attempt(player, step)
      if (control.signal?.aborted) break
      item.played = played
      if (played?.turns.length)
        result.turns = played.turns.map((turn) => player.linkTo(step.thread, turn))
      Object.assign(result, { failures, status: failures.length > 0 ? 'failed' : 'passed' })
      changed()
      if (!onCourse) break
    }
  } finally {
    await copy?.close()
  }
  for (const { step, result, played } of steps) {
    if (result.status === 'pending' || result.status === 'running') result.status = 'skipped'
    else if (result.status === 'passed' && played) {
      // A download after Stop may be found long after its own step has ended.
      result.failures = findingFailures(step.expect ?? {}, played.turns)
      if (result.failures.length > 0) result.status = 'failed'
    }
  }
  const has = (wanted: StepResult['status']): boolean =>
    run.steps.some(({ status }) => status === wanted)
  run.status = has('failed') ? 'failed' : has('skipped') ? 'cancelled' : 'passed'
  changed()
  return run
}

/** With this run's values, and with what the scenario sets for all its steps. */
function stepsOf(scenario: Scenario, strict?: boolean): { step: Step; label: string }[] {
  const values = drawValues(scenario.values ?? {})
  let { user } = scenario
  return scenario.steps.map((step) => {
    user = step.user ?? user
    const approval = { ...scenario.approval, ...step.approval }
    const expect = expectationOf(step, scenario, strict)
    return {
      step: fillIn({ ...step, user, approval, expect }, values),
      label: describeStep(fillIn(step, values)),
    }
  })
}

function targetFor(scenario: Scenario, target: Target, url = target.settings.url): Target {
  const { settings } = target
  const declared = new Set(scenario.tools?.map(({ name }) => name))
  return {
    ...target,
    // A scenario is not blocked by earlier health failures, and does not add to them.
    probing: true,
    settings: agentSettingsSchema.parse({
      ...settings,
      url,
      limits: { ...settings.limits, ...scenario.limits },
      rules: { ...settings.rules, ...scenario.rules },
      frontendTools: [
        ...settings.frontendTools.filter(({ name }) => !declared.has(name)),
        ...(scenario.tools ?? []),
      ],
    }),
  }
}

interface Attempt {
  played: Played | null
  failures: string[]
  /** Later steps still make sense. */
  onCourse: boolean
}

async function attempt(player: Player, step: Step): Promise<Attempt> {
  const expect = step.expect ?? {}
  let played: Played | null = null
  try {
    played = await player.play(step)
    if (!played) return { played, failures: [], onCourse: true }
    if (expect.refused)
      return { played, failures: ['The platform should refuse this step.'], onCourse: false }
    const failures = failuresOf(expect, played, matchesInTime)
    const broke = failures.length > 0 && played.last.outcome === 'failed'
    return { played, failures, onCourse: !broke && courseFailures(expect, played).length === 0 }
  } catch (error) {
    const expected = Boolean(expect.refused) && error instanceof ApiError
    return { played, failures: expected ? [] : [messageOf(error)], onCourse: expected }
  }
}

/** A pattern that backtracks for ever would hang the window along with the run. */
function matchesInTime(pattern: string, text: string): boolean {
  const expression = new RegExp(pattern, 'u')
  try {
    return runInNewContext('expression.test(text)', { expression, text }, { timeout: 1000 })
  } catch {
    throw new InputError(`The pattern ${quote(pattern)} took more than 1 s on this answer.`)
  }
}
