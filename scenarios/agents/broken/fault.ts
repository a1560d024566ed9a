import type { RequestHandler } from 'msw'
import type { AgentOptions } from '../built-in-agent.ts'
import type { RunRequest } from '../eos/endpoints.ts'
import type { Wire } from '../eos/wire.ts'
import type { Run } from '../sample/runtime.ts'

/** What makes a correct agent fail one check. */
export interface Fault {
  about: string
  /** It breaks the agent with a model, not the sample agent. */
  callsModel?: true
  /** Answers in place of the agent's own `/health`. */
  health?(options: AgentOptions): RequestHandler
  around?(run: Run, options: AgentOptions): Run
}

export function changing(change: (request: RunRequest) => Partial<RunRequest>): (run: Run) => Run {
  return (run) => (request, wire, origin) => run({ ...request, ...change(request) }, wire, origin)
}

export function rewriting(wire: Wire, change: (chunk: string) => string): Wire {
  return { ...wire, write: (chunk) => wire.write(change(String(chunk))) }
}
