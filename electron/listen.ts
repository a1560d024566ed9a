import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { InputError, messageOf } from '../shared/input-error.ts'
import { codeOf } from './platform/api-error.ts'

/** Resolves with the port. */
export async function listen(server: Server, port: number, address: string): Promise<number> {
  await once(server.listen(port, address), 'listening')
  return (server.address() as AddressInfo).port
}

/** On a port that the user chose, so a failure is theirs to correct. */
export function listenOnLoopback(server: Server, port: number): Promise<number> {
  return listen(server, port, '127.0.0.1').catch((error) => {
    throw new InputError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is in use. Choose another, or 0 for any free one.`
        : `Turnscope cannot listen on port ${port}: ${messageOf(error)}`,
    )
  })
}

/** Does not wait for a client to leave. */
export function closeServer(server: Server): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve())
    server.closeAllConnections()
  })
}
