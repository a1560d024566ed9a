import type { LabelledPosition } from '../events/position.ts'
import type { RequestEntry } from '../formats/entries.ts'
import type { RecordingSource } from '../formats/recording.ts'
import { ThreadFold } from '../turn/thread-fold.ts'
import { type TurnContext, TurnFold } from '../turn/turn-fold.ts'

/** A few rows of a recording, by turn and index, without the memory of a whole timeline. */
export function positionsAt(
  { header, entries }: RecordingSource,
  wanted: ReadonlyMap<number, readonly number[]>,
): Map<number, LabelledPosition[]> {
  const found = new Map([...wanted.keys()].map((turn): [number, LabelledPosition[]] => [turn, []]))
  const unfinished = new Set(wanted.keys())
  class ObservedTurn extends TurnFold {
    constructor(request: RequestEntry, context: TurnContext) {
      const indices = new Set(wanted.get(request.turn))
      const last = Math.max(...indices)
      super(request, context, {
        position(at) {
          if (indices.has(at.index)) found.get(request.turn)?.push(at)
          if (at.index === last) unfinished.delete(request.turn)
        },
        block() {},
        finding() {},
        data() {},
      })
    }
  }
  const thread = new ThreadFold(header, ObservedTurn)
  for (const entry of entries) {
    if (unfinished.size === 0) break
    thread.push(entry)
  }
  return found
}
