export type CaptureKind = 'har' | 'array' | 'lines' | 'stream'

/** How much of a file is needed to detect its kind. */
export const OPENING_BYTES = 64 * 1024

export const EVENT_TYPE = /"type"\s*:\s*"[A-Z]+(?:_[A-Z]+)+"/

const SHAPES: [CaptureKind, RegExp][] = [
  ['har', /^\s*\{\s*"log"\s*:\s*\{/],
  ['array', /^\s*\[\s*\{/],
  ['lines', /^\s*\{.*\}\s*(?:\n\s*\{|$)/],
  ['stream', /^\s*(?:HTTP\/[\d.]+ \d{3}|% Total +% Received)|^< HTTP\/[\d.]+ \d{3}|^data: ?\{/m],
]

/** Detects the kind of a file that is not a recording, from its start. Null if it is unknown. */
export function captureKind(opening: string): CaptureKind | null {
  const needsEvents = (kind: CaptureKind): boolean => kind === 'array' || kind === 'lines'
  const found = SHAPES.find(
    ([kind, shape]) => shape.test(opening) && (!needsEvents(kind) || EVENT_TYPE.test(opening)),
  )
  return found?.[0] ?? null
}
