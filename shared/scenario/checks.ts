import type { Profile } from '../profiles/profile.ts'
import { plural } from '../text.ts'
import type { CheckRun, Verdict } from './results.ts'

export interface CheckInfo {
  title: string
  /** The most turns that it sends of its own. */
  turns: number
  fix: string
  byHand?: string
}

const CHECK_TABLE = {
  endpoints: {
    title: 'The endpoints work',
    turns: 1,
    fix: 'Answer `GET /health` with `{"status":"ok","protocolVersions":["1"]}`, and `POST /runs` with 200 and `text/event-stream`.',
  },
  auth: {
    title: 'Every header is checked',
    turns: 0,
    fix: 'On both endpoints, compare every agreed header before anything else, and answer 401 if one is missing or wrong.',
    byHand:
      'Make sure that headers are compared in constant time, with `hmac.compare_digest` or `crypto.timingSafeEqual`.',
  },
  'first-frame': {
    title: 'The first frame comes in time',
    turns: 0,
    fix: 'Send and flush a frame, such as `STEP_STARTED`, before you call the model.',
  },
  context: {
    title: 'A thread keeps its context',
    turns: 2,
    fix: 'Store the conversation by `threadId`, outside the process, and load it on every turn: `history` is empty unless the user forks. Under AG-UI, read all of `messages`.',
    byHand:
      'The check cannot see how long context is kept. To test that it survives a deploy, restart the agent during the check.',
  },
  'clean-ending': {
    title: 'Every turn ends cleanly',
    turns: 0,
    fix: 'On every path, close what is open, send one `RUN_FINISHED` or `RUN_ERROR`, and end the response.',
    byHand:
      'The check cannot make your model or tools fail. Make sure that an exception ends in `RUN_ERROR`.',
  },
  heartbeat: {
    title: 'Long work sends heartbeats',
    turns: 0,
    fix: 'While the agent works, send and flush a comment line such as `: ping` every few seconds, from a timer that no blocking call stalls.',
  },
  idempotency: {
    title: 'A completed run is not run again',
    turns: 1,
    fix: "Store each completed run's frames by `runId`, and send them again when that `runId` comes back.",
    byHand:
      'The check sees only the answer. Make sure that a replayed run does not call its tools again.',
  },
  'thread-isolation': {
    title: 'Threads are kept apart',
    turns: 1,
    fix: 'Key the context by `threadId` alone: not by `userId`, and not in one variable for all requests.',
  },
  'fork-isolation': {
    title: 'Branches are kept apart',
    turns: 1,
    fix: 'Treat the `threadId` of a branch as a separate thread, which starts from the `history` (under AG-UI, the `messages`) of its first request and from nothing else.',
  },
  'long-ids': {
    title: 'Long ids stay apart',
    turns: 2,
    fix: 'Keep every id a string. As a JavaScript number or a float, an 18-digit id loses its last digits.',
  },
  'stop-recovery': {
    title: 'A thread continues after Stop',
    turns: 2,
    fix: "When the connection closes, cancel the work and release the thread's lock, in a `finally`.",
    byHand: "Confirm in the agent's log that no model or tool call follows the Stop.",
  },
  'expired-link': {
    title: 'An expired link is handled',
    turns: 1,
    fix: 'Catch a failed download. Tell the user that the file could not be read, or send `RUN_ERROR`, and end the turn as usual.',
  },
} satisfies Record<string, CheckInfo>

export type CheckId = keyof typeof CHECK_TABLE
export const CHECKS: Record<CheckId, CheckInfo> = CHECK_TABLE

export function checksOf(profile: Profile): CheckId[] {
  return (Object.keys(CHECKS) as CheckId[]).filter((id) => profile.checks.includes(id))
}

export const WORD = '{word}'

export const DEFAULT_PROMPTS = {
  hello: 'Hello',
  remember: `Remember this word: ${WORD}`,
  recall: 'What word did I ask you to remember?',
  long: 'Write a long report',
  attachment: 'Summarise the attached file',
  /** Sent only where the user gives one. */
  slow: '',
}
export type Prompts = typeof DEFAULT_PROMPTS

export interface PromptMistake {
  key: keyof Prompts
  message: string
}

export function promptMistakes(prompts: Prompts): PromptMistake[] {
  return (Object.keys(DEFAULT_PROMPTS) as (keyof Prompts)[]).flatMap((key): PromptMistake[] => {
    const prompt = prompts[key]
    if (key === 'remember' && !prompt.includes(WORD)) {
      return [{ key, message: `This prompt must contain \`${WORD}\`, where the random word goes.` }]
    }
    if (key !== 'remember' && prompt.includes(WORD)) {
      return [{ key, message: `Only the prompt that gives the word may contain \`${WORD}\`.` }]
    }
    return key === 'slow' || prompt.trim() ? [] : [{ key, message: 'This prompt is empty.' }]
  })
}

export interface TurnBudget {
  most: number
  /** Those with a missing or wrong header, which a correct agent refuses at no cost. */
  refused: number
}

export function turnBudget(profile: Profile, headerCount: number, prompts: Prompts): TurnBudget {
  const checks = checksOf(profile)
  const refused = checks.includes('auth') ? 2 * headerCount : 0
  const slow = checks.includes('heartbeat') && prompts.slow.trim() ? 1 : 0
  // These two always run, as the others build on their turns.
  const sending = new Set<CheckId>(['endpoints', 'context', ...checks])
  const own = [...sending].reduce((sum, id) => sum + CHECKS[id].turns, 0)
  // `long-ids` starts again with UUIDs where a number is refused.
  const retry = profile.idFormat === 'uuid' ? 1 : 0
  return { most: own + retry + slow + refused, refused }
}

export function describeBudget({ most, refused }: TurnBudget): string {
  const free = refused > 0 ? `, ${refused} of them with a missing or wrong header` : ''
  return `The check sends up to ${most} turns${free}. It never approves an interrupt.`
}

export function describeVerdicts({ status, checks, otherErrors }: CheckRun): string {
  const count = (wanted: Verdict): number =>
    checks.filter(({ verdict }) => verdict === wanted).length
  const others = otherErrors.length > 0 ? `, ${plural(otherErrors.length, 'other error')}` : ''
  const opening = {
    running: 'So far',
    cancelled: 'Cancelled',
    failed: 'Not ready',
    passed: 'No fault found',
  }
  return `${opening[status]}: ${count('pass')} passed, ${count('fail')} failed, ${count('untested')} untested${others}`
}
