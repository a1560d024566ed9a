import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BuiltInAgent, RunningAgent } from '../../../scenarios/agents/built-in-agent.ts'
import { serveHandlers } from '../../../scenarios/agents/serve.ts'

export interface PrivateAgent extends RunningAgent {
  organisationPath: string | undefined
}

/** A fresh copy on its own port and folder, so that a scenario can change it and still be repeated. */
export async function startPrivateAgent(agent: BuiltInAgent): Promise<PrivateAgent> {
  const dataDir = await mkdtemp(join(tmpdir(), 'turnscope-agent-'))
  const running = await serveHandlers(agent.handlers({ dataDir }))
  return {
    url: running.url,
    organisationPath: agent.organisationFile && join(dataDir, agent.organisationFile),
    async close() {
      await running.close()
      await rm(dataDir, { recursive: true, force: true, maxRetries: 3 })
    },
  }
}
