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
