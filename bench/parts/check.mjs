import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { byTurns, median, show } from '../figures.mjs'
import { CLI, makeFolder, startService, timeProcess } from '../processes.mjs'

const HEADER = 'Authorization: Bearer benchmark'
const PROMPTS = { tool: 'call lookup_order', approval: 'call refund_order' }

export async function measure() {
  await measureShortCheck()
  await measureFullCheck()
}

async function measureShortCheck() {
  const agent = await startService([CLI, 'agent', '--port', '0', '-H', HEADER])
  const [runs = []] = await byTurns(3, [
    () => timeProcess([CLI, 'check', agent.url, '-H', HEADER, '--json']),
  ]).finally(agent.stop)
  if (runs.some(({ stdout }) => /"verdict": ?"fail"/.test(stdout))) throw new Error('It failed.')
  show('turnscope check of the sample agent', median(runs.map(({ ms }) => ms)) / 1000, ' s')
}

/** One run is enough: most of it is the hold past the limits. */
async function measureFullCheck() {
  const prompts = join(makeFolder(), 'prompts.json')
  writeFileSync(prompts, JSON.stringify(PROMPTS))
  const port = await freePort()
  const start = `"${process.execPath}" "${CLI}" agent model --port ${port} -H "${HEADER}"`
  const { ms, stdout } = await timeProcess([
    ...[CLI, 'check', `http://127.0.0.1:${port}`, '-H', HEADER, '--json'],
    ...['--start', start, '--model', 'stand-in', '--prompts', prompts, '--allow-approve'],
  ])
  if (/"verdict": ?"(?:fail|untested)"/.test(stdout)) throw new Error('Not every check passed.')
  show('A full check, with the model and a restart', ms / 1000, ' s')
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  await once(server.close(), 'close')
  return port
}
