import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { finished, message, STREAM_HEADERS, sse } from './turns.ts'

export const HEALTHY = { status: 'ok', protocolVersions: ['1'] }

export const answer = (...deltas) => sse(message('a1', ...deltas), finished)

/**
 * A scripted agent on node:http. `script(run)` is called for every POST, with:
 *
 * - `body`, `headers`, `path`, `index` (from 0), and the bare `request` and `response`;
 * - `write(...parts)` and `end(...parts)`, which take what `sse` takes and send a stream's head first;
 * - `closed`, a promise that the connection is gone, and `disconnected`, true if the client left early.
 *
 * A string or bytes that it returns are the rest of the body. `health` is the reply to a GET, or a
 * function `(response, request)` that answers it. `runs` lists the runs so far.
 */
export async function startRawAgent(script = () => answer('Hello'), options = {}) {
  const { health = HEALTHY, port = 0, host = '127.0.0.1' } = options
  const runs = []
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') {
      if (typeof health === 'function') return health(response, request)
      response.writeHead(200, { 'content-type': 'application/json' })
      return response.end(JSON.stringify(health))
    }
    const stream = () =>
      response.headersSent ? response : response.writeHead(200, STREAM_HEADERS.flat())
    const run = {
      request,
      response,
      headers: request.headers,
      path: request.url,
      write: (...parts) => stream().write(sse(...parts)),
      end: (...parts) => void stream().end(sse(...parts)),
      disconnected: false,
      closed: once(response, 'close').then(() => {
        run.disconnected = !response.writableEnded
      }),
    }
    const body = await text(request).catch(() => null)
    if (body === null) return
    Object.assign(run, { body: JSON.parse(body), index: runs.length })
    runs.push(run)
    const rest = await script(run)
    if (typeof rest === 'string' || rest instanceof Uint8Array) stream().end(rest)
  })
  await once(server.listen(port, host), 'listening')
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${server.address().port}`,
    port: server.address().port,
    server,
    runs,
    close() {
      server.closeAllConnections()
      return new Promise((resolve) => server.close(resolve))
    },
  }
}

/** The address of an agent that has just quit. */
export async function deadUrl() {
  const agent = await startRawAgent()
  await agent.close()
  return agent.url
}
