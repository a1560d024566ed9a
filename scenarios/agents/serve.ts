import { once } from 'node:events'
import { createServer } from 'node:http'
import { type AddressInfo, isIPv6 } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { Hono } from 'hono'
import { getResponse, type RequestHandler } from 'msw'
import { InputError, messageOf } from '../../shared/input-error.ts'
import type { RunningAgent } from './built-in-agent.ts'

export interface ServeOptions {
  /** 0, the default, picks a free port. */
  port?: number
  host?: string
}

/** Serves msw handlers on a real socket. A disconnect cancels the body of the response. */
export async function serveHandlers(
  handlers: RequestHandler[],
  { port = 0, host = '127.0.0.1' }: ServeOptions = {},
): Promise<RunningAgent> {
  const app = new Hono().all('*', async (context) => {
    const { raw, method, path } = context.req
    const response = await getResponse(handlers, raw)
    return response ?? context.json({ error: `No route for ${method} ${path}.` }, 404)
  })
  // The platform shares this process, so its Request and Response must stay Node's own.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }))
  try {
    await once(server.listen(port, host), 'listening')
  } catch (error) {
    throw new InputError(
      (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
        ? `Port ${port} is in use. Choose another, or 0 for any free one.`
        : `The agent cannot listen on ${host}:${port}: ${messageOf(error)}`,
    )
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
}
