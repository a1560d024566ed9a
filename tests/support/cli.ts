import { spawn } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

// These run the built command: `npx vite build -c vite.node.config.ts` makes it.
export const CLI = fileURLToPath(new URL('../../dist/node/turnscope.js', import.meta.url))

export const makeTempDir = () => mkdtempSync(join(tmpdir(), 'turnscope-test-'))

export const removeDir = (dir) => rmSync(dir, { recursive: true, force: true, maxRetries: 3 })

/**
 * Starts the command on a data folder of its own, which goes when it exits, unless `env` names a
 * TURNSCOPE_HOME. `exited` resolves with `{ code, signal, stdout, stderr, json }`.
 */
export function spawnCli(args, { input, env = {}, cwd } = {}) {
  const home = env.TURNSCOPE_HOME ?? makeTempDir()
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, ...env, TURNSCOPE_HOME: home },
  })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  // The command may refuse its input before it has read all of it.
  child.stdin.on('error', () => {}).end(input)

  const exited = new Promise((resolve) => {
    child.on('close', (code, signal) => {
      if (!env.TURNSCOPE_HOME) removeDir(home)
      const json = args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined
      resolve({ code, signal, ...output, json })
    })
  })

  /** Resolves with the first match on stdout. */
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output.stdout)
        if (match) resolve(match)
      }
      child.stdout.on('data', look)
      look()
      exited.then(({ code }) => reject(new Error(`Exited with ${code}: ${output.stderr}`)))
    })

  const stop = (signal = 'SIGTERM') => {
    child.kill(signal)
    return exited
  }
  return { child, home, output, exited, printed, stop }
}

export const runCli = (args, options) => spawnCli(args, options).exited

/** For `serve` and `agent`: resolves once the command has printed its address, as `url`. */
export async function startCli(args, options) {
  const running = spawnCli(args, options)
  const [url] = await running.printed(/https?:\/\/\S+(?=\s)/)
  return { ...running, url }
}
