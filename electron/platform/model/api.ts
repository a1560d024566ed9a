import type { ModelInfo, ProcessInfo, ReleaseCommand } from '../../../shared/api/model.ts'
import type { Recording } from '../../../shared/formats/recording.ts'
import type { ModelFault } from '../../../shared/model/faults.ts'
import type { ModelAnswer } from '../../../shared/model/types.ts'

export type ModelSource =
  | { kind: 'stand-in' }
  | { kind: 'provider'; url: URL }
  | { kind: 'recording'; name: string; recording: Pick<Recording, 'entries'> }

export interface ModelSetup {
  source: ModelSource
  port?: number
  /** For each turn whose plan names none. */
  fault?: ModelFault
  /** The first call, and not `open`, waits for the stand-in to load. */
  lazy?: boolean
}

/** What the model does in one turn, and in the resumes of the approval policy. */
export interface ModelPlan {
  /** Null switches off the setup's fault. */
  fault?: ModelFault | null
  /** One for each call, in place of the source's. */
  replies?: readonly ModelAnswer[]
  /** Each call waits for `release`. Unlike with the user's Hold, the time limits stay in force. */
  hold?: boolean
  /** The reply's bytes are cut inside characters. */
  splitCharacters?: boolean
}

/** An `agentId` is a target's `id`. */
export interface Models {
  /** Listens for the agent's calls, or changes the source of the model that does. */
  open(agentId: string, setup: ModelSetup): Promise<ModelInfo>
  remove(agentId: string): Promise<void>
  info(agentId: string): ModelInfo | null
  /** While it is on, each call waits for `release`, and its turn has no time limits. */
  hold(agentId: string, on: boolean): void
  release(agentId: string, command: ReleaseCommand): void
}

export interface StartOptions {
  /** Always comes from Turnscope's command line, never from the API. */
  command: string
  url: string
  listenWithinMs?: number
}

export interface Processes {
  /** Resolves once the URL listens. The agent gets the variables of its model. */
  start(agentId: string, options: StartOptions): Promise<void>
  restart(agentId: string): Promise<void>
  /** Null for an agent that Turnscope did not start. */
  info(agentId: string): ProcessInfo | null
}
