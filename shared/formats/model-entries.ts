import { z } from 'zod'
import { turnEntry } from './turn-entry.ts'

// What Turnscope observes behind the agent: its calls to the model, and its process. These entries
// may come after their turn's close. Keys and header values are masked before they are logged.

const MODEL_SOURCES = ['stand-in', 'provider', 'recording'] as const

const MODEL_CLOSE_REASONS = [
  'ended',
  /** The agent closed the connection. */
  'cancelled',
  /** The model's side broke the connection: the provider, or the fault `cut`. */
  'cut',
  /** The provider gave no response, and the agent got a 502. */
  'unreachable',
  /** Turnscope quit. */
  'abandoned',
] as const

export function modelEntrySchemas() {
  const text = z.string()
  const flag = z.literal(true).optional()
  /** Unique in the turn, and rising. */
  const call = z.int().positive()
  return [
    turnEntry('model-request', {
      call,
      method: text,
      path: text,
      /** Empty where the body is not text. No header is kept. */
      body: text,
      source: z.enum(MODEL_SOURCES),
      /** As `--model-fault` takes it. */
      fault: text.optional(),
      /** It waits until a `model-release`. */
      held: flag,
      /** A scenario wrote its reply. */
      scripted: flag,
      /** An export left out its body and its reply. */
      leftOut: flag,
      /** The request does not identify its turn, so each turn that it may belong to logs it. */
      unassigned: flag,
      /** How the request differs from the recorded one whose reply it gets. */
      differences: z.array(text).optional(),
    }),
    /** With `byHand`, the user wrote the reply. */
    turnEntry('model-release', { call, byHand: z.boolean() }),
    turnEntry('model-head', { call, status: z.int(), contentType: text }),
    /** What the agent was sent: whole lines of a text body, or the bytes of any other. */
    turnEntry('model-chunk', { call, text: text.optional(), base64: z.base64().optional() }),
    /** The call was still open when the grace after Stop ran out. */
    turnEntry('model-open', { call }),
    turnEntry('model-close', {
      call,
      reason: z.enum(MODEL_CLOSE_REASONS),
      detail: text.optional(),
    }),
    /** A line that the started agent printed; with `earlier`, before the turn began. */
    turnEntry('output', { stream: z.enum(['stdout', 'stderr']), text, earlier: flag }),
    /** The started agent ended by itself, or was restarted. */
    turnEntry('process', { event: z.enum(['exited', 'restarted']), detail: text }),
  ] as const
}

type AnyEntry = z.output<ReturnType<typeof modelEntrySchemas>[number]>
type Of<Kind> = Extract<AnyEntry, { kind: Kind }>

export type ModelEntry = Of<`model-${string}`>
export type ModelRequestEntry = Of<'model-request'>
export type ModelChunkEntry = Of<'model-chunk'>
export type ModelCloseEntry = Of<'model-close'>
export type OutputEntry = Of<'output'>
export type ProcessEntry = Of<'process'>
export type ModelSourceKind = (typeof MODEL_SOURCES)[number]
export type ModelCloseReason = (typeof MODEL_CLOSE_REASONS)[number]

export function isModelEntry(entry: { kind: string }): entry is ModelEntry {
  return entry.kind.startsWith('model-')
}
