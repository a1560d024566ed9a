import { byTurns, median, show } from '../figures.mjs'
import { CLI, script, timeProcess } from '../processes.mjs'

const DELTAS = 500_000

/** @param {string} url */
export async function measure(url) {
  const input = `deltas ${DELTAS}`
  const [plain = [], ours = []] = await byTurns(9, [
    () => timeProcess([script('peers/parse-only.mjs'), url, input]),
    () => timeProcess([CLI, 'send', url, input, '--json']),
  ])
  const [{ frames, outcome }] = JSON.parse(ours[0]?.stdout ?? '').turns
  if (frames !== DELTAS + 3 || outcome !== 'completed') throw new Error('The turn was not whole.')
  const client = await timeProcess([script('peers/ag-ui-client.mjs'), url, input])

  const plainMs = median(plain.map(({ ms }) => ms))
  const oursMs = median(ours.map(({ ms }) => ms))
  show('fetch, split and parse 500,000 deltas', plainMs, ' ms')
  show('turnscope send --json', oursMs, ' ms')
  show('  against the script', oursMs / plainMs, '×', 2)
  show('  peak memory', Math.max(...ours.map(({ megabytes }) => megabytes)), ' MB', 400)
  show('@ag-ui/client, against the script (one run)', client.ms / plainMs, '×')
}
