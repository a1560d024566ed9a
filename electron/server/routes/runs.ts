import { Hono } from 'hono'
import { z } from 'zod'
import { CHECK_FORMATS } from '../../../shared/api/runs.ts'
import type { Header } from '../../../shared/formats/settings.ts'
import type { CheckRun, ScenarioRun } from '../../../shared/scenario/results.ts'
import type { Platform } from '../../platform/api.ts'
import { ApiError } from '../../platform/api-error.ts'
import { runCheck } from '../../platform/check/check.ts'
import { Library } from '../../platform/scenarios/library.ts'
import { copyNeededFor } from '../../platform/scenarios/private-agent.ts'
import { recordingPaths } from '../../platform/scenarios/results.ts'
import { refuseUnplayable, runScenario } from '../../platform/scenarios/runner.ts'
import { runInWorker } from '../../platform/worker/run-in-worker.ts'
import { jsonOf } from '../body.ts'
import { temporaryJsonReply } from '../file-reply.ts'
import { LiveRuns } from '../live-runs.ts'

const text = z.string()
const scenarioRequest = z.object({ scenarioId: text, agentId: text, stepByStep: z.boolean() })
const checkRequest = z.object({
  agentId: text,
  prompts: z.object({
    hello: text,
    remember: text,
    recall: text,
    long: text,
    attachment: text,
    slow: text,
  }),
  production: z.boolean(),
  waitForRestart: z.boolean(),
})

export function runRoutes(platform: Platform): Hono {
  const library = new Library(platform.home)
  const runs = new LiveRuns()
  /** The latest of each agent, for its exports. */
  const checks = new Map<string, { id: string; run: CheckRun; headers: Header[] }>()

  return new Hono()
    .post('/api/runs/scenario', async (context) => {
      const { scenarioId, agentId, stepByStep } = await jsonOf(context, scenarioRequest)
      const loaded = await library.load(scenarioId)
      const builtIn = await copyNeededFor(
        loaded.scenario,
        platform.state().agents.find(({ id }) => id === agentId),
      )
      const opponent = { target: platform.agents.target(agentId), builtIn }
      refuseUnplayable(loaded.scenario, opponent)
      return runs.start<ScenarioRun>(({ pause, ...control }) =>
        runScenario(platform, loaded, opponent, { ...control, ...(stepByStep && { pause }) }),
      )
    })
    .post('/api/runs/check', async (context) => {
      const { agentId, prompts, production, waitForRestart } = await jsonOf(context, checkRequest)
      const stored = platform.agents.target(agentId)
      const target = { ...stored, settings: { ...stored.settings, production } }
      return runs.start<CheckRun>(async ({ pause, ...control }, id) => {
        const run = await runCheck(platform, target, prompts, {
          ...control,
          ...(waitForRestart && { pause }),
        })
        checks.set(agentId, { id, run, headers: target.headers })
      })
    })
    .post('/api/runs/:id/continue', async (context) => {
      const { toEnd } = await jsonOf(context, z.object({ toEnd: z.boolean() }))
      runs.get(context.req.param('id')).goOn(toEnd)
      return context.json(null)
    })
    .post('/api/runs/:id/cancel', (context) => {
      runs.get(context.req.param('id')).cancel()
      return context.json(null)
    })
    .post('/api/check/export', async (context) => {
      const { runId, format } = await jsonOf(
        context,
        z.object({ runId: text, format: z.enum(CHECK_FORMATS) }),
      )
      const check = [...checks.values()].find(({ id }) => id === runId)
      if (!check)
        throw new ApiError('missing', 'That result is no longer kept. Run the check again.')
      const { run, headers } = check
      const job = {
        run,
        headers,
        format,
        paths: await recordingPaths(platform.threads, run.threads),
      }
      return temporaryJsonReply((path) =>
        runInWorker('writeCheckReply', [job, path], context.req.raw.signal),
      )
    })
}
