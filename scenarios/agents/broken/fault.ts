import type { RequestHandler } from 'msw'
import type { AgentOptions } from '../built-in-agent.ts'
import type { RunHandler, RunRequest } from '../eos/endpoints.ts'
import type { Wire } from '../eos/wire.ts'

/** What makes a correct agent fail one check. */
export interface Fault {
  about: string
  /** Applies the fault to `modelAgent` instead of `sampleAgent`. */
  callsModel?: true
  /** Answers in place of the agent's own `/health`. */
  health?(options: AgentOptions): RequestHandler
  around?(run: RunHandler, options: AgentOptions): RunHandler
}

type Middleware = (run: RunHandler) => RunHandler

export function changingRequest(change: (request: RunRequest) => Partial<RunRequest>): Middleware {
  return (run) => (request, wire, origin) => run({ ...request, ...change(request) }, wire, origin)
}

export function changingOutput(change: (chunk: string, request: RunRequest) => string): Middleware {
  return (run) => (request, wire, origin) =>
    run(
      request,
      mapChunks(wire, (chunk) => change(chunk, request)),
      origin,
    )
}

export function mapChunks(wire: Wire, change: (chunk: string) => string): Wire {
  return { ...wire, write: (chunk) => wire.write(change(String(chunk))) }
}
