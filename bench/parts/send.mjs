import { byTurns, median, show } from '../figures.mjs'
import { CLI, script, timeProcess } from '../processes.mjs'

const DELTAS = 500_000

/**
 * @param {string} url
 * @param {string} stream
 * @param {string[]} flags
 * @returns {Promise<number>} The milliseconds of the script that only parses.
 */
async function compare(url, stream, ...flags) {
  const input = `${stream} ${DELTAS}`
  const [plain = [], ours = []] = await byTurns(15, [
    () => timeProcess([script('peers/parse-only.mjs'), url, input]),
    () => timeProcess([CLI, 'send', url, input, '--json', ...flags]),
  ])
  const [{ frames, outcome }] = JSON.parse(ours[0]?.stdout ?? '').turns
  if (frames < DELTAS + 3 || outcome !== 'completed') throw new Error('The turn was not whole.')

  const plainMs = median(plain.map(({ ms }) => ms))
  const oursMs = median(ours.map(({ ms }) => ms))
  show(`send --json: ${input} ${flags.join(' ').slice(0, 16)}`, oursMs, ' ms')
  show('  against a script that only parses', oursMs / plainMs, '×', 2)
  show('  peak memory', Math.max(...ours.map(({ megabytes }) => megabytes)), ' MB', 400)
  return plainMs
}

/** @param {string} url */
export async function measure(url) {
  const plainMs = await compare(url, 'deltas')
  const client = await timeProcess([script('peers/ag-ui-client.mjs'), url, `deltas ${DELTAS}`])
  show('  @ag-ui/client against that script, one run', client.ms / plainMs, '×')
  await compare(url, 'deltas', '-H', 'Authorization: Bearer 6f1c0e2ab7d94c35')
  await compare(url, 'deltas', '--profile', 'ag-ui')
  await compare(url, 'enveloped')
  await compare(url, 'japanese')
}
