import type { Entry, WindowPhases } from '../../shared/formats/entries.ts'
import type { ThreadView } from '../../shared/timeline/view.ts'
import { nextTask } from './lines.ts'

/** Above this, the window's clock is taken to be another machine's, as over SSH. */
const LONGEST_DELIVERY_MS = 2000

interface TimedTurn {
  turn: number
  /** The turn's zero, on this page's clock. */
  origin: number
  phases: WindowPhases
  painted: Promise<void> | null
}

/** Measures the window's phases of each turn that it sees live from its request on. */
export class WindowTiming {
  private watched: TimedTurn | null = null

  constructor(private readonly report: (turn: number, phases: WindowPhases) => void) {}

  /** Call after the entry is folded and its paint is requested. */
  observe(entry: Entry, thread: ThreadView): void {
    if (entry.kind === 'request') {
      const delivery = Date.now() - Date.parse(entry.at)
      const sameClock = delivery >= 0 && delivery < LONGEST_DELIVERY_MS
      this.watched = {
        turn: entry.turn,
        origin: performance.now() - (sameClock ? delivery : 0),
        phases: { firstChunk: null, firstText: null, firstPaint: null, end: null },
        painted: null,
      }
    }
    const { watched } = this
    if (!watched || (entry.kind !== 'chunk' && entry.kind !== 'close')) return
    if (entry.turn !== watched.turn) return
    const { phases } = watched
    const now = (): number =>
      Number(Math.max(entry.t, performance.now() - watched.origin).toFixed(1))

    if (entry.kind === 'close') {
      phases.end = now()
      this.watched = null
      // A hidden window paints nothing, so it has no paint to wait for.
      const painted = document.hidden ? null : watched.painted
      Promise.resolve(painted).then(() => this.report(watched.turn, phases))
      return
    }
    phases.firstChunk ??= now()
    if (phases.firstText !== null || thread.turns[entry.turn - 1]?.marks.firstText == null) return
    phases.firstText = now()
    if (document.hidden) return
    watched.painted = new Promise(requestAnimationFrame).then(nextTask).then(() => {
      phases.firstPaint = now()
    })
  }
}
