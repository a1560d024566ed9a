import { test as base } from '@playwright/test'
import { apiClient } from '../support/api.ts'
import { makeTempDir, removeDir, startCli } from '../support/cli.ts'
import { startRawAgent } from '../support/raw-agent.ts'

export { expect } from '@playwright/test'

export const test = base.extend({
  /** Starts `turnscope serve` for this test, and opens the page on it. */
  app: async ({ page }, use) => {
    const home = makeTempDir()
    let server = null
    async function start() {
      server = await startCli(['serve', '--port', '0'], { env: { TURNSCOPE_HOME: home } })
      app.url = server.url
      app.api = apiClient(server.url)
      await page.goto(server.url)
    }
    const app = {
      home,
      url: '',
      /** `api(method, path, body?)` */
      api: null,
      /** Takes the agent's settings and `headers: { Name: value }`; resolves with its AgentInfo. */
      addAgent: ({ headers = {}, ...settings }) =>
        app.api('POST', '/api/agents', {
          settings: { name: 'Test agent', ...settings },
          headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
        }),
      stop: (signal) => server.stop(signal),
      /** The same data folder in a new process, on a new port. */
      async restart(signal) {
        await server.stop(signal)
        await start()
      },
    }
    await start()
    await use(app)
    await server.stop()
    removeDir(home)
  },

  /** `startRawAgent`, closed after the test. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  rawAgent: async ({}, use) => {
    const agents = []
    await use(async (script, options) => {
      const agent = await startRawAgent(script, options)
      agents.push(agent)
      return agent
    })
    await Promise.all(agents.map((agent) => agent.close()))
  },
})
