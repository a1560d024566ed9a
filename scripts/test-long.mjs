import { ensureDependencies } from './dependencies.mjs'
import { ensureBrowser } from './ensure-browser.mjs'
import { browserSpecs, LONG_VITEST_FILES } from './long-tests.mjs'
import { browserStep, buildStep, printSummary, step, vitestStep } from './test-steps.mjs'

ensureDependencies()
const hasBrowser = await step('Finding a browser', ensureBrowser)
if (await buildStep('node scripts/build.mjs --if-stale')) {
  await vitestStep(LONG_VITEST_FILES.join(' '))
  await browserStep(hasBrowser, browserSpecs(true).join(' '))
}
printSummary()
