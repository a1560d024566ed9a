import { randomUUID } from 'node:crypto'
import { healthEndpoint, type RunRequest } from '../eos/endpoints.ts'
import { Frames } from '../eos/frames.ts'
import { HEARTBEAT, sleep } from '../eos/wire.ts'
import { changingOutput, changingRequest, type Fault, mapChunks } from './fault.ts'

/** Just past the default limits. */
const LATE_FIRST_FRAME_MS = 12_000
const LONG_SILENCE = 'Work for 17 seconds'
/** Long enough for the next request to come in. */
const SHARED_VARIABLE_MS = 200

/** Matches only a thread's first "Hello", because one slow turn is enough to show the fault. */
function greetsNewThread(): (request: RunRequest) => boolean {
  const seen = new Set<string>()
  return ({ threadId, input }) => {
    const isNew = !seen.has(threadId)
    seen.add(threadId)
    return isNew && input === 'Hello'
  }
}

export const CONVERSATION_FAULTS: Record<string, Fault> = {
  endpoints: {
    about: 'Its health reply lists the number 1 instead of the string "1".',
    health: ({ headers }) => healthEndpoint(headers, { status: 'ok', protocolVersions: [1] }),
  },
  auth: {
    about: 'It checks its headers on /runs, but not on /health.',
    health: () => healthEndpoint({}),
  },
  'first-frame': {
    about: 'On a new thread it sends no frame for 12 s before it answers "Hello".',
    around(run) {
      const isSlow = greetsNewThread()
      return async (request, wire, origin) => {
        if (isSlow(request)) await sleep(LATE_FIRST_FRAME_MS, wire.signal)
        await run(request, wire, origin)
      }
    },
  },
  context: {
    about: 'It keeps its context by runId, so each turn starts with no context.',
    around: changingRequest(({ runId }) => ({ threadId: runId })),
  },
  'clean-ending': {
    about: 'On a turn about remembering, it leaves its message open.',
    around: changingOutput((chunk, { input }) =>
      /remember/i.test(input) && chunk.includes('"TEXT_MESSAGE_END"') ? '' : chunk,
    ),
  },
  heartbeat: {
    about: 'It sends no heartbeats, and on a new thread it takes 17 s to answer "Hello".',
    around(run) {
      const isSlow = greetsNewThread()
      return (request, wire, origin) =>
        run(
          isSlow(request) ? { ...request, input: LONG_SILENCE } : request,
          mapChunks(wire, (chunk) => (chunk === HEARTBEAT ? '' : chunk)),
          origin,
        )
    },
  },
  idempotency: {
    about: 'It runs a completed runId again.',
    around: (run) => (request, wire, origin) => {
      const runId = randomUUID()
      const restored = mapChunks(wire, (chunk) => chunk.replace(runId, () => request.runId))
      return run({ ...request, runId }, restored, origin)
    },
  },
  'thread-isolation': {
    about: 'All of its threads share one context.',
    around: changingRequest(() => ({ threadId: 'everyone' })),
  },
  'fork-isolation': {
    about: "It cuts the branch off a threadId, so a fork shares its parent's context.",
    around: changingRequest(({ threadId }) => ({ threadId: threadId.replace(/:.*/, '') })),
  },
  'long-ids': {
    about: 'It parses a threadId as a double, which loses its last digits.',
    around: changingRequest(({ threadId }) => ({
      threadId: threadId.replace(/^\d+/, (digits) => String(Number(digits))),
    })),
  },
  'stop-recovery': {
    about: 'It locks a thread during a turn, and Stop leaves it locked.',
    around(run) {
      const locked = new Set<string>()
      return async (request, wire, origin) => {
        if (locked.has(request.threadId)) {
          return new Frames(wire, request.runId).fail('thread_busy', 'A turn is still running.')
        }
        locked.add(request.threadId)
        await run(request, wire, origin)
        if (!wire.signal.aborted) locked.delete(request.threadId)
      }
    },
  },
  'expired-link': {
    about: 'It ends the stream without a terminal frame when a link has expired.',
    around: (run) => (request, wire, origin) => {
      let crashed = false
      const untilTheCrash = mapChunks(wire, (chunk) => {
        crashed ||= chunk.includes('has expired (403)')
        return crashed ? '' : chunk
      })
      return run(request, untilTheCrash, origin)
    },
  },
  'fork-history': {
    about: 'It ignores `history`, so a branch starts with nothing.',
    around: changingRequest(() => ({ history: [] })),
  },
  concurrency: {
    about: 'It keeps the current threadId in one variable for all requests.',
    around(run) {
      let current = ''
      return async (request, wire, origin) => {
        current = request.threadId
        await sleep(SHARED_VARIABLE_MS, wire.signal)
        await run({ ...request, threadId: current }, wire, origin)
      }
    },
  },
  restart: {
    about: 'Its context belongs to the process, so a restart loses it.',
    around(run) {
      const started = randomUUID()
      return changingRequest(({ threadId }) => ({ threadId: `${started} ${threadId}` }))(run)
    },
  },
}
