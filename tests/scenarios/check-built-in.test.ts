import { expect, test } from 'vitest'
import { serveHandlers } from '../../scenarios/agents/serve.ts'
import { PROFILES } from '../../shared/profiles/profiles.ts'
import { CHECKS } from '../../shared/scenario/checks.ts'
import { STARTERS, startStarter } from '../agents/starters.ts'
import { makeTempDir, removeDir } from '../support/cli.ts'
import { builtIn, idsWith, useBench } from './support.ts'

const bench = useBench()

const HEADERS = { Authorization: 'Bearer s3cret-token', 'X-Tenant': 'lantern-42' }
const header = Object.entries(HEADERS).map(([name, value]) => ({ name, value }))

async function check(id, flags) {
  const dataDir = makeTempDir()
  const agent = await serveHandlers(builtIn(id).handlers({ dataDir, headers: HEADERS }))
  try {
    return await bench.check(agent.url, { header, ...flags })
  } finally {
    await agent.close()
    removeDir(dataDir)
  }
}

const SLOW_WORK = {
  limit: [{ heartbeat: 2500 }],
  prompts: { hello: 'Hi', slow: 'Work for 3 seconds' },
}

/** The two faults of time are met with lower limits, so that nobody waits for the real ones. */
const FLAGS = { 'first-frame': { limit: [{ 'first-frame': 3000 }] }, heartbeat: SLOW_WORK }

test.concurrent('the sample agent passes all twelve checks', async () => {
  const run = await check('sample', SLOW_WORK)
  expect(idsWith(run, 'pass')).toEqual(Object.keys(CHECKS))
  expect(run).toMatchObject({ status: 'passed', otherErrors: [], turnsSent: run.mostTurns })
})

test.concurrent.for(Object.keys(CHECKS))('broken-%s fails that check and no other', async (id) => {
  const run = await check(`broken-${id}`, FLAGS[id])
  expect(idsWith(run, 'fail')).toEqual([id])
  expect(run).toMatchObject({ status: 'failed', otherErrors: [] })
  const dependents = {
    context: ['thread-isolation', 'fork-isolation', 'long-ids'],
    'thread-isolation': ['fork-isolation', 'long-ids'],
  }
  expect(idsWith(run, 'untested').filter((other) => other !== 'heartbeat')).toEqual(
    dependents[id] ?? [],
  )
})

test.concurrent.for(STARTERS)('the $name starter passes all twelve checks', async (starter) => {
  const agent = await startStarter(starter, {
    AGENT_TOKEN: 's3cret-token',
    HEARTBEAT_SECONDS: '0.3',
  })
  const run = await bench
    .check(agent.url, {
      header: header.slice(0, 1),
      ...SLOW_WORK,
      prompts: { slow: 'Write a long report' },
    })
    .finally(agent.close)
  expect(idsWith(run, 'pass')).toEqual(Object.keys(CHECKS))
  expect(run.status).toBe('passed')
})

test.concurrent('under AG-UI the checks that do not apply are left out, not passed', async () => {
  const run = await check('ag-ui', { profile: 'ag-ui' })
  expect(run.checks.map(({ id }) => id)).toEqual(PROFILES['ag-ui'].checks)
  expect(idsWith(run, 'pass')).toEqual(PROFILES['ag-ui'].checks)
  expect(run).toMatchObject({ status: 'passed', turnsSent: run.mostTurns })
})
