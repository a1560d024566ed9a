// Opens the app on a real framework's agent and the stand-in model: npm run demo [-- mastra]
import { ensureDependencies } from './dependencies.mjs'

const framework = process.argv[2] ?? 'langgraph'
// The agent reads its port from the environment, which needs no shell syntax.
process.env.PORT ??= '8100'

ensureDependencies('tests/frameworks')
process.argv.splice(
  2,
  process.argv.length,
  ...['--agent', `http://localhost:${process.env.PORT}`, '--profile', 'ag-ui'],
  ...['--start', `node tests/frameworks/start.mjs ${framework}`, '--model', 'stand-in'],
)
await import('./start.mjs')
