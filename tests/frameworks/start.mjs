// Serves one agent on loopback, and prints its URL: PORT=8100 node tests/frameworks/start.mjs mastra
// It calls the model at OPENAI_BASE_URL. Without that variable, the scripted model starts too.
import { createServer } from 'node:http'
import { startModel } from './scripted-model.mjs'

const AGENTS = {
  langgraph: ['langgraph', { emitInterruptOutcome: false }],
  'langgraph-outcome': ['langgraph', { emitInterruptOutcome: true }],
  mastra: ['mastra'],
  strands: ['strands'],
  tanstack: ['tanstack', { oneRun: false }],
  'tanstack-one-run': ['tanstack', { oneRun: true }],
  copilotkit: ['copilotkit', { useFactory: false }],
  'copilotkit-factory': ['copilotkit', { useFactory: true }],
}

const [file, options] = AGENTS[process.argv[2]] ?? []
if (!file) {
  console.error(`Name one agent: ${Object.keys(AGENTS).join(', ')}.`)
  process.exit(2)
}

// The frameworks read these as they load.
Object.assign(process.env, {
  COPILOTKIT_TELEMETRY_DISABLED: 'true',
  DO_NOT_TRACK: '1',
  LANGCHAIN_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
  LANGSMITH_TRACING: 'false',
  LANGSMITH_TRACING_V2: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  OTEL_SDK_DISABLED: 'true',
})
process.env.OPENAI_BASE_URL ||= (await startModel()).url
process.env.OPENAI_API_KEY ||= 'unused'

const { createListener } = await import(`./agents/${file}.mjs`)
const server = createServer(await createListener(options))
server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () => {
  console.log(`Agent at http://127.0.0.1:${server.address().port}/`)
})
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit())
