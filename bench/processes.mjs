import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

/** @typedef {{ ms: number, megabytes: number, stdout: string }} Run */
/** @typedef {{ url: string, stop(): Promise<string> }} Service `stop` gives its standard error. */

/** @param {string} path From this folder. */
export const script = (path) => fileURLToPath(new URL(path, import.meta.url))

export const CLI = script('../dist/node/turnscope.js')

const scratch = mkdtempSync(join(tmpdir(), 'turnscope-bench-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

export const makeFolder = () => mkdtempSync(join(scratch, 'folder-'))

export const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'

/**
 * Times a whole Node process, on a new data folder.
 * @param {string[]} args
 * @returns {Promise<Run>}
 */
export async function timeProcess(args) {
  const home = makeFolder()
  const began = performance.now()
  const child = spawn(process.execPath, ['--import', REPORT_MEMORY, ...args], {
    env: { ...process.env, TURNSCOPE_HOME: home },
  })
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ])
  const ms = performance.now() - began
  rmSync(home, { recursive: true })
  if (stdout === '') throw new Error(`${args.join(' ')} exited with ${code}: ${stderr}`)
  return { ms, megabytes: peakMegabytes(stderr), stdout }
}

/** @param {string} stderr Of a process that imported `REPORT_MEMORY`. */
export const peakMegabytes = (stderr) => (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6

/**
 * @param {string[]} args Of a program that prints its address.
 * @param {string} [home]
 * @returns {Promise<Service>}
 */
export async function startService(args, home = makeFolder()) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, TURNSCOPE_HOME: home },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const closed = once(child, 'close')
  const stderr = text(child.stderr)
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:\/\/\S+/.exec(line) ?? []
    if (!url) continue
    child.stdout.resume()
    return { url, stop: () => Promise.all([closed, child.kill()]).then(() => stderr) }
  }
  throw new Error(`${args.join(' ')} printed no address.`)
}

export const startAgent = () => startService([script('agent.mjs')])

/** @param {string} [home] */
export const startApp = (home) => startService([CLI, 'serve', '--port', '0'], home)

/**
 * @param {Service} app
 * @param {string} path
 * @param {string | Blob} body
 */
export async function postRaw(app, path, body) {
  const { origin, hash } = new URL(app.url)
  const response = await fetch(`${origin}/api/${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${hash.slice('#token='.length)}` },
    body,
  })
  if (!response.ok) throw new Error(await response.text())
  return response
}

/**
 * @template Reply
 * @param {Service} app
 * @param {string} path
 * @param {object} body
 * @returns {Promise<Reply>}
 */
export async function post(app, path, body) {
  return /** @type {Promise<Reply>} */ ((await postRaw(app, path, JSON.stringify(body))).json())
}

/**
 * @param {string} url Of the benchmark's agent.
 * @param {string} [threadId]
 * @returns {Promise<{ sent: number[], closed: number }>} Wall times of its last paced turn.
 */
export async function senderTimes(url, threadId) {
  return JSON.parse(await (await fetch(`${url}/times${threadId ? `/${threadId}` : ''}`)).text())
}
