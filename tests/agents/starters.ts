import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url))
const python = process.env.TURNSCOPE_TEST_PYTHON

/** The Python one runs where TURNSCOPE_TEST_PYTHON names an interpreter with FastAPI, as in CI. */
export const STARTERS = [
  { name: 'Node', command: process.execPath, script: example('node/agent.mjs') },
  ...(python ? [{ name: 'Python', command: python, script: example('python/agent.py') }] : []),
]

/** Runs a starter in its own process. `log` fills with the lines that it prints. */
export async function startStarter({ command, script }, env = {}) {
  const child = spawn(command, [script], {
    env: { ...process.env, HOST: '127.0.0.1', PORT: '0', ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const exited = once(child, 'close')
  const log = []
  const lines = createInterface(child.stdout).on('line', (line) => log.push(line))
  await Promise.race([once(lines, 'line'), exited])
  if (log.length === 0) throw new Error(`${script} exited before it printed its address.`)
  return {
    url: log[0],
    log,
    async close() {
      child.kill('SIGKILL')
      await exited
    },
  }
}
