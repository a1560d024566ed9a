import { cpus, totalmem } from 'node:os'
import { startAgent } from './processes.mjs'

const PARTS = [
  'send',
  'scaling',
  'arrival',
  'busy-arrival',
  'many-turns',
  'export-memory',
  'model',
  'watch',
  'window',
  'start-up',
  'check',
]

const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS
const unknown = chosen.find((name) => !PARTS.includes(name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${PARTS.join(', ')}.`)
  process.exit(2)
}

const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`
console.log(`Node ${process.versions.node}, ${process.platform}, ${machine}`)
const agent = await startAgent()
try {
  for (const name of chosen) {
    console.log(`\n${name}`)
    const { measure } = await import(`./parts/${name}.mjs`)
    await measure(agent.url)
  }
} finally {
  await agent.stop()
}
