import { formatDuration } from '../../shared/duration.ts'

/** A time since the request. Late in a turn, `formatDuration` would give neighbours one value. */
export function formatMoment(t: number): string {
  return t < 999.5 ? formatDuration(t) : `${(t / 1000).toFixed(3)} s`
}
