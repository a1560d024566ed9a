import type { ThreadSummary } from '../../shared/api/types.ts'
import { compareFindings } from '../../shared/export/compare.ts'
import { RECORDING_ROUTE } from '../../shared/export/formats.ts'
import { parseRecording } from '../../shared/formats/recording.ts'
import { isFault } from '../../shared/rules/finding.ts'
import { foldWithTimeline } from '../../shared/timeline/timeline-fold.ts'
import type { ThreadView } from '../../shared/timeline/view.ts'
import { useApp } from '../app/context.ts'
import { type Loaded, useLoaded } from '../export/use-loaded.ts'

/** A turn of a stored thread. Without `turn`, the first in which the two threads differ. */
export interface Run {
  thread: string
  turn?: number
}

export function useThread(id: string | undefined): Loaded<ThreadView | null> {
  const { client } = useApp()
  return useLoaded(id ?? '', async (signal) => {
    if (id === undefined) return null
    const response = await client.raw(RECORDING_ROUTE, { params: { id }, signal })
    return foldWithTimeline(parseRecording(await response.text()))
  })
}

export interface Runs {
  before?: Run
  after: Run
}

/**
 * The run with the same turn of the nearest thread of the same title, or else with whatever came
 * just before it. `threads` are newest first.
 */
export function withLikelyOther(run: Run, threads: ThreadSummary[]): Runs {
  const { thread, turn = 1 } = run
  const at = threads.findIndex(({ id }) => id === thread)
  const newer = threads.slice(0, Math.max(0, at)).reverse()
  const others = [...threads.slice(at + 1), ...newer].filter(({ turns }) => turns > 0)
  const twin = others.find(({ title }) => title === threads[at]?.title)
  if (!twin && turn > 1) return { before: { thread, turn: turn - 1 }, after: run }
  const other = twin ?? others[0]
  if (!other) return { after: run }
  const otherRun = { thread: other.id, turn }
  return newer.includes(other) ? { before: run, after: otherRun } : { before: otherRun, after: run }
}

export function firstDifference(before: ThreadView, after: ThreadView): number {
  const differing = after.turns.find((turn, index) => {
    const earlier = before.turns[index]
    if (!earlier) return false
    const { gone, added } = compareFindings(earlier, turn)
    return earlier.outcome !== turn.outcome || [...gone, ...added].some(isFault)
  })
  return differing?.number ?? 1
}
