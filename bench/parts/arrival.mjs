import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { percentile, show } from '../figures.mjs'
import { CLI, makeFolder, senderTimes, timeProcess } from '../processes.mjs'

/** @param {string} url */
export async function measure(url) {
  const path = join(makeFolder(), 'turn.jsonl')
  await timeProcess([CLI, 'send', url, 'paced 2000 200', '--json', '--record', path])
  const { sent } = await senderTimes(url)
  const arrived = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .flatMap((line) => {
      const { kind, t, text } = JSON.parse(line)
      return kind === 'chunk' ? Array(text.split('"delta"').length - 1).fill(t) : []
    })
  if (arrived.length !== sent.length) throw new Error('The recording lacks frames.')
  // A recording counts from its request, so the two clocks are lined up on the quickest frame.
  const offsets = sent.map((at, index) => arrived[index] - at)
  const quickest = Math.min(...offsets)
  const errors = offsets.map((offset) => offset - quickest)
  show('error in arrival time at 200 frames a second, p95', percentile(errors, 0.95), ' ms', 2)
}
