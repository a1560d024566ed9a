import { NO_LIMITS } from '../contract/limits.ts'
import type { RequestEntry, TurnSettings } from './entries.ts'

export const NO_TIME = '1970-01-01T00:00:00.000Z'

/** Whether the turn comes from another program's file, where frames have no times. */
export function isImported({ action, imported }: RequestEntry): boolean {
  return action.type === 'capture' || imported !== undefined
}

/** A placeholder for a response whose request is unknown. */
export function unknownRequest(
  settings: Pick<TurnSettings, 'profile' | 'production' | 'rules'>,
): RequestEntry {
  return {
    kind: 'request',
    turn: 1,
    t: 0,
    at: NO_TIME,
    parent: null,
    threadId: '',
    runId: '',
    userId: null,
    text: '',
    action: { type: 'capture' },
    attachments: [],
    notices: [],
    url: '',
    headers: [],
    body: {},
    settings: { ...settings, limits: NO_LIMITS, debugging: false },
  }
}
