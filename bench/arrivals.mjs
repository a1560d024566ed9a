import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { post, senderTimes } from './processes.mjs'

/** @typedef {import('./processes.mjs').Service} Service */

/**
 * How late each delta of a paced turn was stamped, in milliseconds.
 * @param {string} url Of the benchmark's agent.
 * @param {string} path Of the recording.
 */
export async function arrivalErrors(url, path) {
  const [header, ...entries] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  const { sent } = await senderTimes(url, header.threadId)
  const arrived = entries.flatMap(({ kind, t, text }) =>
    kind === 'chunk' ? Array(text.split('"delta"').length - 1).fill(t) : [],
  )
  if (arrived.length === 0) throw new Error('The recording has no frame.')
  // A stopped turn may lack its last frames.
  if (sent.length - arrived.length > 10) throw new Error('The recording lacks frames.')
  // A recording counts from its request, so the two clocks are lined up on the quickest frame.
  const offsets = arrived.map((t, index) => t - (sent[index] ?? Number.NaN))
  const quickest = offsets.reduce((least, offset) => Math.min(least, offset))
  return offsets.map((offset) => offset - quickest)
}

/**
 * Runs turns at 50 frames a second in `serve` for as long as `work` takes, and gives their errors.
 * @param {{ app: Service, home: string, url: string, turns: number }} setting
 * @param {() => Promise<unknown>} work
 */
export async function errorsDuring({ app, home, url, turns }, work) {
  /** @type {{ id: string }} */
  const agent = await post(app, 'agents', { settings: { name: 'Paced', url }, headers: [] })
  /** @type {{ id: string }[]} */
  const threads = []
  while (threads.length < turns) threads.push(await post(app, 'threads', { agentId: agent.id }))
  for (const { id } of threads) {
    await post(app, `threads/${id}/turns`, { type: 'send', text: 'paced 1000000 50' })
  }
  await sleep(500)
  await work()
  for (const { id } of threads) await post(app, `threads/${id}/stop`, {})
  await sleep(500)
  const paths = threads.map(({ id }) => join(home, 'threads', `${id}.jsonl`))
  return (await Promise.all(paths.map((path) => arrivalErrors(url, path)))).flat()
}
