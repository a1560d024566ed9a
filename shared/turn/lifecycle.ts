import { assign, emit, setup } from 'xstate'
import {
  CLOSE_GRACE_MS,
  HEARTBEAT_GRACE,
  type LimitName,
  type Limits,
  NO_LIMITS,
} from '../contract/limits.ts'
import { LONGEST_DURATION_MS } from '../duration.ts'
import type { CloseReason, Outcome } from '../formats/entries.ts'

/** Times are milliseconds since the request. */
export interface LifecycleInput {
  limits: Limits
  severalRuns: boolean
  /** The connection is another client's, so a limit is reported and the turn goes on. */
  watched?: boolean
  now(): number
  /**
   * Null before the response head. The machine asks when a timer is due and then sets the timer
   * anew, so a chunk costs no event and no timer.
   */
  lastByteAt(): number | null
}

interface Context extends LifecycleInput {
  /** The start of the last silence that was reported: each is reported once. */
  reportedSilence: number | null
  /** Why the platform closes a connection that outlasts the grace; null where it waits. */
  afterGrace: CloseReason | null
}

export type LifecycleEvent =
  /** `last` where it ends the requested run, after which no other is due. */
  | { type: 'TERMINAL'; last?: boolean }
  | { type: 'SENT' | 'FRAME' | 'NO_STREAM' | 'STOP' | 'SUSPEND_LIMITS' }
  /** The connection is gone, and the fold has concluded the turn. */
  | { type: 'CLOSED'; outcome: Outcome }

type Emitted =
  { type: 'limit'; limit: LimitName; ms: number } | { type: 'abort'; reason: CloseReason }

function remaining(context: Context, limit: LimitName): number {
  const ms = context.limits[limit]
  if (ms === null) return LONGEST_DURATION_MS
  if (limit === 'first-frame' || limit === 'run') return ms - context.now()
  const allowed = limit === 'heartbeat' ? ms * HEARTBEAT_GRACE : ms
  const since = context.lastByteAt()
  if (since === null || (limit === 'heartbeat' && since === context.reportedSilence)) return allowed
  return since + allowed - context.now()
}

const delayFor =
  (limit: LimitName) =>
  ({ context }: { context: Context }): number =>
    Math.max(0, Math.ceil(remaining(context, limit)))

const machine = setup({
  types: {} as {
    input: LifecycleInput
    context: Context
    events: LifecycleEvent
    emitted: Emitted
  },
  delays: {
    'first-frame': delayFor('first-frame'),
    heartbeat: delayFor('heartbeat'),
    idle: delayFor('idle'),
    run: delayFor('run'),
    grace: CLOSE_GRACE_MS,
  },
  guards: {
    ranOut: ({ context }, limit: LimitName) => remaining(context, limit) <= 0,
    ranOutWatched: ({ context }, limit: LimitName) =>
      context.watched === true && remaining(context, limit) <= 0,
    endedAs: ({ event }, outcome: Outcome) => event.type === 'CLOSED' && event.outcome === outcome,
    waitsNoLonger: ({ context }) => context.afterGrace !== null,
  },
  actions: {
    report: emit(({ context }, limit: LimitName) => ({
      type: 'limit' as const,
      limit,
      ms: context.limits[limit] ?? 0,
    })),
    abort: emit((_, reason: CloseReason) => ({ type: 'abort' as const, reason })),
    abortAfterGrace: emit(({ context }) => ({
      type: 'abort' as const,
      reason: context.afterGrace ?? 'lingered',
    })),
    noteSilence: assign({ reportedSilence: ({ context }) => context.lastByteAt() }),
    dropLimit: assign(({ context }, limit: LimitName) => ({
      limits: { ...context.limits, [limit]: null },
    })),
    suspendLimits: assign({ limits: NO_LIMITS }),
    noteTerminal: assign(({ context, event }) =>
      context.severalRuns && !('last' in event && event.last)
        ? { afterGrace: null }
        : { limits: NO_LIMITS, afterGrace: 'lingered' as const },
    ),
    noteNoStream: assign({ limits: NO_LIMITS, afterGrace: 'not-a-stream' }),
  },
})

type Running = 'connecting' | 'waiting' | 'streaming' | 'closing'

const ranOut = (limit: LimitName) => ({ type: 'ranOut', params: limit }) as const
const report = (limit: LimitName) => ({ type: 'report', params: limit }) as const
const abort = (reason: CloseReason) => ({ type: 'abort', params: reason }) as const
const waitOn = (phase: Running) => ({ target: phase, reenter: true }) as const
const closedAs = (outcome: Outcome) =>
  ({ guard: { type: 'endedAs', params: outcome }, target: outcome }) as const

const goOnPast = (limit: LimitName, phase: Running) =>
  ({
    guard: { type: 'ranOutWatched', params: limit },
    ...waitOn(phase),
    actions: [report(limit), { type: 'dropLimit', params: limit }],
  }) as const

const failPast = (limit: LimitName, phase: Running) =>
  [
    goOnPast(limit, phase),
    { guard: ranOut(limit), target: 'failed', actions: [report(limit), abort('limit')] },
    waitOn(phase),
  ] as const

const notePast = (phase: Running) =>
  [
    { guard: ranOut('heartbeat'), ...waitOn(phase), actions: [report('heartbeat'), 'noteSilence'] },
    waitOn(phase),
  ] as const

/** Where several runs may share a stream, the limits also limit the wait for its close. */
const cutPast = (limit: LimitName) =>
  [
    goOnPast(limit, 'closing'),
    { guard: ranOut(limit), actions: [report(limit), abort('limit')] },
    waitOn('closing'),
  ] as const

const STOP = { target: 'stopped', actions: abort('stopped') } as const

/** Only the platform runs it. It logs the transitions, so a view or a replay starts no timer. */
export const lifecycleMachine = machine.createMachine({
  id: 'turn',
  context: ({ input }) => ({ ...input, reportedSilence: null, afterGrace: null }),
  initial: 'connecting',
  on: { SUSPEND_LIMITS: { actions: 'suspendLimits' } },
  states: {
    connecting: {
      on: { SENT: 'waiting', STOP, CLOSED: 'failed' },
      after: {
        'first-frame': failPast('first-frame', 'connecting'),
        run: failPast('run', 'connecting'),
      },
    },
    waiting: {
      on: {
        FRAME: 'streaming',
        NO_STREAM: { target: 'closing', actions: 'noteNoStream' },
        STOP,
        CLOSED: 'failed',
      },
      after: {
        'first-frame': failPast('first-frame', 'waiting'),
        heartbeat: notePast('waiting'),
        run: failPast('run', 'waiting'),
      },
    },
    streaming: {
      on: { TERMINAL: { target: 'closing', actions: 'noteTerminal' }, STOP, CLOSED: 'failed' },
      after: {
        heartbeat: notePast('streaming'),
        idle: failPast('idle', 'streaming'),
        run: failPast('run', 'streaming'),
      },
    },
    closing: {
      on: {
        FRAME: 'streaming',
        // The terminal frame has settled the outcome: Stop only closes the connection.
        STOP: { actions: abort('stopped') },
        CLOSED: [closedAs('completed'), closedAs('interrupted'), closedAs('stopped'), 'failed'],
      },
      after: {
        grace: { guard: 'waitsNoLonger', actions: 'abortAfterGrace' },
        idle: cutPast('idle'),
        run: cutPast('run'),
      },
    },
    completed: { type: 'final' },
    interrupted: { type: 'final' },
    failed: { type: 'final' },
    stopped: { type: 'final' },
  },
})
