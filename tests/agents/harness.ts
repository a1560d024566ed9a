import { join } from 'node:path'
import { afterAll } from 'vitest'
import { createPlatform } from '../../electron/platform/platform.ts'
import { serveHandlers } from '../../scenarios/agents/serve.ts'
import { NO_LIMITS } from '../../shared/contract/limits.ts'
import { makeTempDir, removeDir } from '../support/cli.ts'
import { targetAt } from '../support/platform.ts'

/** The real platform, in this process, for the tests of one file. */
export async function startHarness() {
  const home = makeTempDir()
  const platform = await createPlatform({ home })
  const running = []
  afterAll(async () => {
    await platform.close()
    await Promise.all(running.map((agent) => agent.close()))
    removeDir(home)
  })

  async function serve(agent, headers = {}) {
    const dataDir = join(home, `${agent.id}-${crypto.randomUUID()}`)
    const served = await serveHandlers(agent.handlers({ dataDir, headers }))
    running.push(served)
    return { url: served.url, dataDir, headers, users: agent.users }
  }

  /** No limit is in force unless a test names it, so a slow machine changes nothing. */
  const targetOf = ({ url, headers = {}, users }, { limits, ...settings } = {}) => ({
    ...targetAt(url, { headers, users, limits: { ...NO_LIMITS, ...limits }, ...settings }),
    ignoresHealth: true,
  })

  /** Each action resolves with the latest turn, once it has ended. */
  async function chat(agent, settings) {
    const thread = await platform.threads.create(targetOf(agent, settings))
    const last = () => thread.view.turns.at(-1)
    async function act(command, options) {
      await thread.send(command, options)
      return thread.settled()
    }
    return {
      thread,
      act,
      say: (text, { stop, ...more } = {}) => act({ type: 'send', text, ...more }, { stop }),
      async reply(reply) {
        const [{ interruptId }] = last().pauses
        await thread.reply({ turn: last().number, interruptId, ...reply })
        return thread.settled()
      },
    }
  }

  async function attachment({ name, mime, content }, link = 'valid') {
    const { id } = await platform.files.add({ name, mime, bytes: Buffer.from(content) })
    return { id, name, mime, link }
  }

  return { platform, serve, targetOf, chat, attachment }
}

/** Notes too. */
export const rulesOf = (turn) => turn.findings.map(({ rule }) => rule)

export const callsOf = (turn) =>
  turn.blocks
    .filter(({ kind }) => kind === 'tool')
    .map(({ name, result }) => `${name} ${result?.status ?? 'waiting'}`)
