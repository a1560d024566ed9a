import type { ExpectedEndings } from '../export/formats.ts'
import type { Prompts } from '../scenario/checks.ts'

/**
 * Scenarios and the onboarding check. `POST /api/runs/scenario` (a `ScenarioRequest`) and
 * `POST /api/runs/check` (a `CheckRequest`) answer in JSON Lines, a `RunUpdate` for each change.
 * Closing that response cancels the run.
 */
export interface RunRoutes {
  'GET /api/scenarios': { reply: ScenarioInfo[] }
  /** `files` are those that the user picked along with the scenario, in base64 by name. */
  'POST /api/scenarios': {
    body: { name: string; base64: string; files: Record<string, string> }
    reply: ScenarioInfo
  }
  'POST /api/scenarios/new': { reply: ScenarioInfo }
  'POST /api/scenarios/:id/duplicate': { reply: ScenarioInfo }
  'PUT /api/scenarios/:id': { body: { text: string }; reply: ScenarioInfo }
  'DELETE /api/scenarios/:id': { reply: null }
  'POST /api/threads/:id/scenario': { body: { endings?: ExpectedEndings }; reply: ScenarioInfo }
  /** Lets a waiting run go on: by one step, or to its end. */
  'POST /api/runs/:id/continue': { body: { toEnd: boolean }; reply: null }
  'POST /api/runs/:id/cancel': { reply: null }
  'POST /api/check/export': {
    body: { runId: string; format: CheckFormat }
    reply: { text: string }
  }
}

export interface ScenarioInfo {
  id: string
  /** All but `saved` are parts of the gallery. */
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

export interface ScenarioRequest {
  scenarioId: string
  agentId: string
  stepByStep: boolean
}

export interface CheckRequest {
  agentId: string
  prompts: Prompts
  production: boolean
  waitForRestart: boolean
}

export interface RunUpdate<Run> {
  id: string
  /** The run goes on when the user says so. */
  waiting: boolean
  run: Run
}

export const CHECK_FORMATS = ['html', 'json', 'junit', 'markdown'] as const
export type CheckFormat = (typeof CHECK_FORMATS)[number]
