import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { byTurns, median, show } from '../figures.mjs'
import { CLI, makeFolder, timeProcess } from '../processes.mjs'

/** The larger size of each. They take long enough that start-up cannot hide a quadratic cost. */
const SIZES = {
  deltas: 1_000_000,
  'tool-calls': 200_000,
  'state-patches': 500_000,
  findings: 500_000,
}
const TURNS = 10_000

/**
 * @param {string} what
 * @param {number} size
 * @param {(size: number) => string[]} argsFor
 */
async function compare(what, size, argsFor) {
  const tasks = [size / 10, size].map(argsFor).map((args) => () => timeProcess([CLI, ...args]))
  const [small = [], large = []] = await byTurns(3, tasks)
  /** @param {'ms' | 'megabytes'} figure */
  const growth = (figure) =>
    median(large.map((run) => run[figure])) / median(small.map((run) => run[figure]))
  show(`10× the ${what}, to ${size.toLocaleString('en-US')}: time`, growth('ms'), '×', 11)
  show('  memory', growth('megabytes'), '×', 11)
}

/**
 * @param {string} recording Of one turn.
 * @param {number} count
 */
function withTurns(recording, count) {
  const [header, ...lines] = recording.trimEnd().split('\n')
  const entries = lines.map((line) => JSON.parse(line))
  const turns = Array.from({ length: count }, (_, before) =>
    entries.map((entry) => {
      const place = entry.kind === 'request' && { parent: before || null, runId: `${before}` }
      return JSON.stringify({ ...entry, ...place, turn: before + 1 })
    }),
  )
  const path = join(makeFolder(), 'thread.jsonl')
  writeFileSync(path, [header, ...turns.flat(), ''].join('\n'))
  return path
}

/** @param {string} url */
export async function measure(url) {
  for (const [name, size] of Object.entries(SIZES)) {
    await compare(name, size, (count) => ['send', url, `${name} ${count}`, '--json'])
  }
  const path = join(makeFolder(), 'turn.jsonl')
  await timeProcess([CLI, 'send', url, 'deltas 20', '--record', path])
  const recording = readFileSync(path, 'utf8')
  await compare('turns', TURNS, (count) => ['lint', withTurns(recording, count), '--json'])
}
