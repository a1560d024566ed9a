import { byTurns, median, show } from '../figures.mjs'
import { CLI, startService, timeProcess } from '../processes.mjs'

export async function measure() {
  const header = ['-H', 'Authorization: Bearer benchmark']
  const agent = await startService([CLI, 'agent', '--port', '0', ...header])
  const [runs = []] = await byTurns(3, [
    () => timeProcess([CLI, 'check', agent.url, ...header, '--json']),
  ]).finally(agent.stop)
  if (runs.some(({ stdout }) => /"verdict": ?"fail"/.test(stdout))) throw new Error('It failed.')
  show('turnscope check of the sample agent', median(runs.map(({ ms }) => ms)) / 1000, ' s')
}
