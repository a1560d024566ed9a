import { existsSync, readFileSync, rmSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { run } from './run.mjs'

/** @typedef {{ passed: number, failed: number, skipped: number }} Counts */

const REPORT = '.cache/test-report.json'
const WORKERS = Math.min(availableParallelism(), 6)

/** @type {Counts} */
const total = { passed: 0, failed: 0, skipped: 0 }
/** @type {string[]} */
const summary = []

/**
 * A step that fails with no failed test, such as the linter or a crashed runner, counts as one.
 * @param {string} name
 * @param {() => boolean | Promise<boolean>} action
 * @param {(report: string) => Counts} [count]
 */
export async function step(name, action, count) {
  console.log(`\n── ${name} ──`)
  rmSync(REPORT, { force: true })
  const started = Date.now()
  const ok = await Promise.resolve().then(action).catch(tell)
  const counts = count && existsSync(REPORT) ? count(readFileSync(REPORT, 'utf8')) : undefined
  total.passed += counts?.passed ?? 0
  total.skipped += counts?.skipped ?? 0
  total.failed += Math.max(counts?.failed ?? 0, ok ? 0 : 1)
  summary.push(
    `${ok ? 'ok    ' : 'FAILED'}  ${name} (${Math.round((Date.now() - started) / 1000)} s)`,
  )
  return ok
}

/** @param {Error} error */
function tell(error) {
  console.error(error.message)
  return false
}

/** @param {string} report */
function countVitest(report) {
  const { numPassedTests, numFailedTests, numPendingTests } = JSON.parse(report)
  return { passed: numPassedTests, failed: numFailedTests, skipped: numPendingTests }
}

/** @param {string} report */
function countPlaywright(report) {
  const { expected, unexpected, skipped } = JSON.parse(report).stats
  return { passed: expected, failed: unexpected, skipped }
}

/** @param {string} [flags] */
export function vitestStep(flags = '') {
  const reporters = `--reporter=default --reporter=json --outputFile.json=${REPORT}`
  const command = `npm run -s test:unit -- --maxWorkers=${WORKERS} ${reporters} ${flags}`
  return step('Vitest', () => run(command), countVitest)
}

/**
 * @param {boolean} hasBrowser
 * @param {string} [flags]
 */
export function browserStep(hasBrowser, flags = '') {
  const command = `npm run -s test:browser -- --workers=${WORKERS} --reporter=list,json ${flags}`
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: REPORT }
  return step('Browser tests', () => hasBrowser && run(command, { env }), countPlaywright)
}

/** @param {string} command */
export async function buildStep(command) {
  const ok = await step('Build', () => run(command))
  if (!ok) summary.push('No test ran, because they need the build.')
  return ok
}

export function printSummary() {
  const skipped = total.skipped > 0 ? `, ${total.skipped} skipped` : ''
  console.log(`\n${summary.join('\n')}\n\n${total.passed} passed, ${total.failed} failed${skipped}`)
  process.exitCode = total.failed > 0 ? 1 : 0
}
