/**
 * @param {readonly number[]} values
 * @param {number} share
 */
export function percentile(values, share) {
  if (values.length === 0) throw new Error('Nothing was measured.')
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN
}

/** @param {readonly number[]} values */
export const median = (values) => percentile(values, 0.5)

/**
 * @param {string} what
 * @param {number} value
 * @param {string} unit
 * @param {number} [goal] The most that it should be.
 */
export function show(what, value, unit, goal) {
  const figure = `${Number(value.toPrecision(3)).toLocaleString('en-US')}${unit}`
  const verdict = goal === undefined ? '' : `${value <= goal ? 'meets' : 'MISSES'} ${goal}${unit}`
  console.log(`  ${what.padEnd(52)}${figure.padStart(10)}  ${verdict}`.trimEnd())
}

/**
 * Runs the tasks by turns, so that a change in the machine's load falls on all of them.
 * @template Result
 * @param {number} rounds
 * @param {(() => Promise<Result>)[]} tasks
 * @returns {Promise<Result[][]>} The results of each task, without those of a first round.
 */
export async function byTurns(rounds, tasks) {
  const results = tasks.map(() => /** @type {Result[]} */ ([]))
  for (let round = 0; round <= rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const result = await task()
      if (round > 0) results[index]?.push(result)
    }
  }
  return results
}
