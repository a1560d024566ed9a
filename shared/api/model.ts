import type { ModelSourceKind } from '../formats/model-entries.ts'

export type { ReleaseCommand } from './requests.ts'

/** An agent's model while Turnscope plays it. */
export interface ModelInfo {
  source: ModelSourceKind
  /** The provider's URL or the recording's name; empty for the stand-in. */
  origin: string
  /** Where Turnscope listens. */
  url: string
  /** What an agent that Turnscope did not start must set. A key here is a dummy. */
  variables: Record<string, string>
  /** From `--model-fault`: for each turn that names none of its own. */
  fault: string | null
  hold: boolean
  /** Whether any call has come. */
  called: boolean
  /** The agent has answered a turn, and no call has come. It may lack one of `variables`. */
  bypassed: boolean
}

/** An agent that Turnscope started. */
export interface ProcessInfo {
  command: string
  state: 'starting' | 'running' | 'exited'
  /** Why it does not run: its exit code, or that it never listened. */
  problem: string | null
  /** The last lines that it printed. Set once it has exited. */
  lastLines: string[]
}
