import type { Row } from '../../../shared/timeline/view.ts'
import type { TurnIndex } from '../turn-index.ts'
import type { Axis } from './axis.ts'

export const MARK_SIZE = 24

const MARKED = ['error', 'warning', 'note', 'download', 'user'] as const

export interface Mark {
  row: Row
  track: (typeof MARKED)[number]
  /** The centre of the mark, shifted if marks would overlap. */
  x: number
}

/** Findings, downloads and user actions, as many as fit side by side. */
export function placeMarks(index: TurnIndex, axis: Axis): Mark[] {
  const tracks = MARKED.filter((track) => index.track(track).length > 0)
  const room = Math.floor(axis.width / MARK_SIZE)
  const few = tracks.reduce((sum, track) => sum + index.track(track).length, 0) <= room / 2
  const marks = tracks
    .flatMap((track) =>
      axis
        .sample(index.track(track), few ? 0 : MARK_SIZE * tracks.length)
        .map((row): Mark => ({ row, track, x: axis.x(row.t) })),
    )
    .slice(0, room)
    .sort((a, b) => a.row.index - b.row.index)
  let edge = -MARK_SIZE / 2
  for (const mark of marks) {
    mark.x = Math.max(mark.x, edge + MARK_SIZE)
    edge = mark.x
  }
  edge = axis.width + MARK_SIZE / 2
  for (const mark of marks.toReversed()) {
    mark.x = Math.min(mark.x, edge - MARK_SIZE)
    edge = mark.x
  }
  return marks
}
