import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { ensureDependencies } from './dependencies.mjs'
import { ensureBrowser } from './ensure-browser.mjs'
import { fail } from './run.mjs'
import { browserStep, buildStep, printSummary, step, vitestStep } from './test-steps.mjs'

const CACHE = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache')
const CACHED_NODE = join(CACHE, 'turnscope', 'node24')

/** The agents need Node 24. Turnscope itself stays on the Node that runs this script. */
function findNode24() {
  const given = process.env.TURNSCOPE_TEST_NODE
  for (const path of given ? [given] : [process.execPath, join(CACHED_NODE, 'bin', 'node')]) {
    const script = 'parseInt(process.versions.node) >= 24 ? process.execPath : ""'
    const found = spawnSync(path, ['-p', script], { encoding: 'utf8' }).stdout?.trim()
    if (found) return found
  }
  return fail(
    `The frameworks need Node 24 or later, and ${given ?? process.execPath} is older.
Set TURNSCOPE_TEST_NODE to such a program, or install one where this script finds it:
  micromamba create -y -p ${CACHED_NODE} -c conda-forge nodejs=24`,
  )
}

const node = findNode24()
process.env.TURNSCOPE_TEST_NODE = node
ensureDependencies()
ensureDependencies('tests/frameworks', {
  ...process.env,
  PATH: `${dirname(node)}${delimiter}${process.env.PATH}`,
})
const hasBrowser = await step('Finding a browser', ensureBrowser)
if (await buildStep('node scripts/build.mjs --if-stale')) {
  await vitestStep('-c tests/frameworks/vitest.config.ts')
  await browserStep(hasBrowser, '-c tests/frameworks')
}
printSummary()
