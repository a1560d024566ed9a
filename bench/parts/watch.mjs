import { once } from 'node:events'
import { request } from 'node:http'
import { byTurns, percentile, show } from '../figures.mjs'
import { CLI, script, senderTimes, startService } from '../processes.mjs'

const FRAMES = 1000
let lastId = 0

/**
 * How long each frame of a paced turn took from the agent's write to the client.
 * @param {string} address
 * @param {string} agentUrl
 */
async function delaysThrough(address, agentUrl) {
  const threadId = String(++lastId)
  const call = request(`${address}/runs`, {
    method: 'POST',
    agent: false,
    headers: { authorization: 'Bearer a-key-whose-echo-is-searched-for' },
  }).end(JSON.stringify({ threadId, runId: threadId, input: `paced ${FRAMES} 200` }))
  const [response] = await once(call, 'response')
  const arrived = []
  for await (const bytes of response) {
    const now = performance.timeOrigin + performance.now()
    for (const _ of String(bytes).matchAll(/"delta"/g)) arrived.push(now)
  }
  if (arrived.length !== FRAMES) throw new Error('Frames were lost.')
  const { sent } = await senderTimes(agentUrl, threadId)
  return arrived.map((at, index) => at - (sent[index] ?? Number.NaN))
}

/** The two processes' clocks differ by a constant, which the subtraction removes. @param {string} url */
export async function measure(url) {
  const pipe = await startService([script('peers/bare-pipe.mjs'), new URL(url).port])
  const watch = await startService([CLI, 'watch', url])
  const [bare = [], ours = []] = await byTurns(3, [
    () => delaysThrough(pipe.url, url),
    () => delaysThrough(watch.url, url),
  ])
  await Promise.all([pipe.stop(), watch.stop()])
  const added = percentile(ours.flat(), 0.95) - percentile(bare.flat(), 0.95)
  show('added to a watched frame over a bare pipe, p95', added, ' ms', 2)
}
