// Serves one agent on loopback, and prints its URL: PORT=8100 node tests/frameworks/start.mjs mastra
// It calls the model at OPENAI_BASE_URL. Turnscope sets that with --start and --model stand-in.
import { createServer } from 'node:http'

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

if (!process.env.OPENAI_BASE_URL) {
  console.error('Set OPENAI_BASE_URL, or start this with `--start` and `--model stand-in`.')
  process.exit(2)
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

const { createListener } = await import(`./agents/${file}.mjs`)
const server = createServer(await createListener(options))
server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () => {
  console.log(`Agent at http://127.0.0.1:${server.address().port}/`)
})
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit())
