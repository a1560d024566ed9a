import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { makeTempDir, removeDir } from '../support/cli.ts'
import { startStandIn } from '../support/stand-in.ts'

const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url))
const python = process.env.TURNSCOPE_TEST_PYTHON

/** The Python one runs where TURNSCOPE_TEST_PYTHON names an interpreter with its packages. */
export const STARTERS = [
  { name: 'Node', command: process.execPath, args: [example('node/agent.mjs')] },
  ...(python ? [{ name: 'Python', command: python, args: [example('python/agent.py')] }] : []),
]

export const bridgeTo = (url) => ({
  command: process.execPath,
  args: [example('node/bridge.mjs'), url],
})

/**
 * Runs a starter in its own process, on the stand-in unless `env` names another.
 * `log` fills with the lines that it prints.
 */
export async function startStarter({ command, args }, env = {}) {
  const model = await startStandIn()
  const dataDir = makeTempDir()
  const log = []
  let errors = ''

  async function launch(port) {
    const own = { ...model.variables, DATA_DIR: dataDir }
    const child = spawn(command, args, {
      env: { ...process.env, HOST: '127.0.0.1', PORT: port, ...own, ...env },
    })
    child.stderr.setEncoding('utf8').on('data', (text) => {
      errors += text
    })
    const exited = once(child, 'close')
    const lines = createInterface(child.stdout).on('line', (line) => log.push(line))
    const [url] = await Promise.race([once(lines, 'line'), exited.then(() => [])])
    if (!url) throw new Error(`${args[0]} exited before it printed its address:\n${errors}`)
    return { url, kill: () => child.kill('SIGKILL') && exited }
  }

  let running = await launch('0')
  return {
    url: running.url,
    log,
    errors: () => errors,
    async restart() {
      await running.kill()
      running = await launch(new URL(running.url).port)
    },
    async close() {
      await running.kill()
      await model.close()
      removeDir(dataDir)
    },
  }
}
