export const LIMIT_NAMES = ['first-frame', 'heartbeat', 'idle', 'run'] as const
export type LimitName = (typeof LIMIT_NAMES)[number]

/** Milliseconds; null where there is no limit. */
export type Limits = Record<LimitName, number | null>

export const NO_LIMITS: Limits = { 'first-frame': null, heartbeat: null, idle: null, run: null }

/** sse-starlette's default ping interval equals the heartbeat limit, so allow a small margin. */
export const HEARTBEAT_GRACE = 1.05

/** How long a stream may stay open after its terminal frame before the platform closes it. */
export const CLOSE_GRACE_MS = 2000

/** How long after Stop an agent may take to end its call of the model. */
export const MODEL_STOP_GRACE_MS = 2000

/** How long the links and the model stay up after Stop, to detect an agent that keeps working. */
export const WATCH_AFTER_STOP_MS = 4000

const MIB = 1024 * 1024

/** Turnscope's own limits. The platform's size caps are unknown. */
export const SIZE_LIMITS = {
  frameBytes: 4 * MIB,
  nesting: 256,
  framesPerTurn: 2_000_000,
  turnBytes: 256 * MIB,
  /** Bytes that are not valid UTF-8 take ten times as long as text to log and to read. */
  undecodableBytes: 16 * MIB,
  /** The parser builds an error for each stray line, which costs ten times as much as a frame. */
  strayLines: 100_000,
  /** Only `copy` operations can make a state larger than the stream that built it. */
  stateBytes: 16 * MIB,
  /** A thread's recording must stay under 500 MiB, the most that can be read as one string. */
  threadBytes: 480 * MIB,
  attachmentBytes: 100 * MIB,
  scenarioBytes: MIB,
} as const
