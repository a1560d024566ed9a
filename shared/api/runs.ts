export type { CheckRequest, ScenarioRequest } from './requests.ts'

export interface ScenarioInfo {
  id: string
  /** Every group except `saved` is part of the gallery. */
  shelf: 'saved' | 'basics' | 'tour' | 'ag-ui'
  name: string
  about: string
  text: string
  builtIn: string | null
  /** Why the file cannot be loaded. */
  problem: string | null
  /** Advice about a file that does load. */
  notice: string | null
  /** The thread that it was saved from. */
  savedFrom: string | null
}

/** A run answers in JSON Lines, one of these for each change. Closing the response cancels it. */
export interface RunUpdate<Run> {
  id: string
  /** The run continues when the user says so. */
  waiting: boolean
  run: Run
}

export const CHECK_FORMATS = ['html', 'json', 'junit', 'markdown'] as const
export type CheckFormat = (typeof CHECK_FORMATS)[number]
