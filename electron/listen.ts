import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'

/** Resolves with the port. */
export async function listen(server: Server, port: number, address: string): Promise<number> {
  await once(server.listen(port, address), 'listening')
  return (server.address() as AddressInfo).port
}

/** Does not wait for a client to leave. */
export function closeServer(server: Server): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve())
    server.closeAllConnections()
  })
}
