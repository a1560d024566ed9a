import type { ModelCall } from '../../shared/model/types.ts'
import type { Row } from '../../shared/timeline/view.ts'
import { modelCallId } from '../../shared/turn/model-positions.ts'
import type { Turn } from '../../shared/turn/turn.ts'
import type { Tone } from '../ui/Badge.tsx'

/** The calls in arrival order, including unassigned calls, which may belong to another turn. */
export function callsOf({ model: { calls, unassigned } }: Turn): readonly ModelCall[] {
  if (unassigned.length === 0) return calls
  return [...calls, ...unassigned].sort((a, b) => a.request.call - b.request.call)
}

export function isRowOf(call: ModelCall, row: Row | null): boolean {
  return row?.kind === 'model' && row.id === modelCallId(call)
}

export function firstRowOf(call: ModelCall, rows: readonly Row[]): number {
  return rows.find((row) => isRowOf(call, row))?.index ?? 0
}

/** A badge for a call that is held or did not end normally. Otherwise null. */
export function statusBadgeOf(call: ModelCall): { text: string; tone: Tone } | null {
  const { held, status, close, reply } = call
  if (held) return { text: 'held', tone: 'accent' }
  if (close?.reason === 'unreachable') return { text: 'unreachable', tone: 'error' }
  if (status !== null && status >= 400) return { text: `HTTP ${status}`, tone: 'error' }
  if (close?.reason === 'cut') return { text: 'cut', tone: 'error' }
  if (reply.error) return { text: 'failed', tone: 'error' }
  if (reply.finish === 'length') return { text: 'token limit', tone: 'warning' }
  if (close && close.reason !== 'ended' && !reply.finish)
    return { text: close.reason, tone: 'note' }
  return null
}
