import type { TimeRange } from '../../../shared/timeline/spans.ts'

/** A stretch of time that is drawn at one scale. */
export interface Segment extends TimeRange {
  /** The position on the whole axis, from 0 to 1. */
  start: number
  end: number
  collapsed: boolean
}

const COLLAPSED_SHARE = 0.12
const MIN_VIEW_MS = 0.5

/** Maps a turn's time onto an axis from 0 to 1, on which each collapsed silence takes a fixed share. */
export class TimeScale {
  readonly segments: Segment[] = []

  /** `silences` are longest first. Each is collapsed only if that at least halves its width. */
  constructor(
    readonly duration: number,
    silences: readonly TimeRange[],
  ) {
    const collapsedRanges = [...silences]
    const uncollapsed = (): number =>
      collapsedRanges.reduce((rest, { from, to }) => rest - (to - from), duration)
    const perMs = (): number => (1 - collapsedRanges.length * COLLAPSED_SHARE) / uncollapsed()
    for (let last = collapsedRanges.at(-1); last; last = collapsedRanges.at(-1)) {
      const shrinks = (last.to - last.from) * perMs() >= 2 * COLLAPSED_SHARE
      if (shrinks && uncollapsed() >= MIN_VIEW_MS) break
      collapsedRanges.pop()
    }
    const slope = perMs()
    const extend = (to: number, collapsed: boolean): void => {
      const { to: from, end: start } = this.segments.at(-1) ?? { to: 0, end: 0 }
      const end = start + (collapsed ? COLLAPSED_SHARE : (to - from) * slope)
      if (to > from) this.segments.push({ from, to, start, end, collapsed })
    }
    for (const { from, to } of collapsedRanges.sort((a, b) => a.from - b.from)) {
      extend(from, false)
      extend(to, true)
    }
    extend(duration, false)
  }

  place(t: number): number {
    const { from, to, start, end } = this.segmentWhere((segment) => t <= segment.to)
    return start + ((t - from) / (to - from)) * (end - start)
  }

  time(place: number): number {
    const { from, to, start, end } = this.segmentWhere((segment) => place <= segment.end)
    return from + ((place - start) / (end - start)) * (to - from)
  }

  /** Scales a view by `factor` about the point at `anchor` (0 to 1) of it. Null is the whole axis. */
  zoom(view: TimeRange | null, factor: number, anchor: number): TimeRange | null {
    const [start, size] = this.extentOf(view)
    const zoomed = this.viewAt(start + anchor * size * (1 - factor), size * factor)
    return zoomed && zoomed.to - zoomed.from < MIN_VIEW_MS && factor < 1 ? view : zoomed
  }

  /** Moves a view by a share of its own width. */
  pan(view: TimeRange | null, share: number): TimeRange | null {
    const [start, size] = this.extentOf(view)
    return this.viewAt(start + share * size, size)
  }

  extentOf(view: TimeRange | null): [start: number, size: number] {
    if (!view) return [0, 1]
    const start = this.place(view.from)
    return [start, this.place(view.to) - start]
  }

  private viewAt(start: number, size: number): TimeRange | null {
    if (size >= 0.999) return null
    const clamped = Math.min(Math.max(start, 0), 1 - size)
    return { from: this.time(clamped), to: this.time(clamped + size) }
  }

  private segmentWhere(predicate: (segment: Segment) => boolean): Segment {
    return this.segments.find(predicate) ?? (this.segments.at(-1) as Segment)
  }
}

/** The smallest of 1, 2, 5, 10, 20… that is at least `min`. */
export function roundStep(min: number): number {
  const power = 10 ** Math.floor(Math.log10(min))
  return power * ([1, 2, 5].find((factor) => power * factor >= min) ?? 10)
}
