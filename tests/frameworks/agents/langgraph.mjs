// LangGraph's own server, the one behind `langgraph dev`, with the AG-UI adapter in front of it.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { LangGraphAgent } from '@ag-ui/langgraph'
import { streamEvents } from './stream-events.mjs'

export async function createListener({ emitInterruptOutcome }) {
  process.env.LOG_LEVEL ??= 'error'
  const { startServer } = await import('@langchain/langgraph-api/server')
  // The server keeps its threads under `cwd`.
  const cwd = mkdtempSync(join(tmpdir(), 'turnscope-langgraph-'))
  process.on('exit', () => rmSync(cwd, { recursive: true, force: true }))
  const graphs = { shop: `${join(import.meta.dirname, 'langgraph-graph.mjs')}:graph` }
  const { host } = await startServer({ host: '127.0.0.1', port: 0, nWorkers: 10, cwd, graphs })
  const options = { deploymentUrl: `http://${host}`, graphId: 'shop', emitInterruptOutcome }
  return streamEvents(() => new LangGraphAgent(options))
}
