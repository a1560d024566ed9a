import { join } from 'node:path'
import { arrivalErrors } from '../arrivals.mjs'
import { percentile, show } from '../figures.mjs'
import { CLI, makeFolder, timeProcess } from '../processes.mjs'

/** @param {string} url */
export async function measure(url) {
  const path = join(makeFolder(), 'turn.jsonl')
  await timeProcess([CLI, 'send', url, 'paced 2000 200', '--json', '--record', path])
  const errors = await arrivalErrors(url, path)
  show('error in arrival time at 200 frames a second, p95', percentile(errors, 0.95), ' ms', 2)
}
