import { ensureDependencies } from './dependencies.mjs'
import { ensureBrowser } from './ensure-browser.mjs'
import { run } from './run.mjs'
import { browserStep, buildStep, printSummary, step, vitestStep } from './test-steps.mjs'

ensureDependencies()
const hasBrowser = await step('Finding a browser', ensureBrowser)
await step('Biome', () => run('npm run -s lint'))
await step('TypeScript', () => run('npm run -s typecheck'))
if (await buildStep('npm run -s build')) {
  await vitestStep()
  await browserStep(hasBrowser)
}
printSummary()
