import {
  type DOMAttributes,
  type RefObject,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from 'react'
import type { TimeRange } from '../../../shared/timeline/spans.ts'
import type { Controls } from '../controls.ts'
import type { Axis } from './axis.ts'

/** A shorter move is a click. */
const DRAG_PIXELS = 4
const WHEEL_PIXELS_TO_DOUBLE = 200

interface Drag {
  x: number
  t: number
  pans: boolean
  view: TimeRange | null
}

export interface Gestures {
  /** The range being dragged. It becomes the filter when the pointer is released. */
  draft: TimeRange | null
  handlers: DOMAttributes<HTMLElement>
}

/** Dragging a range, panning and zooming on the chart. `plot` is the box that `axis` measures. */
export function useGestures(
  chart: RefObject<HTMLElement | null>,
  plot: RefObject<HTMLElement | null>,
  { scale, view, setView, setFilter, now }: Controls,
  axis: Axis,
): Gestures {
  const drag = useRef<Drag | null>(null)
  const [draft, setDraft] = useState<TimeRange | null>(null)
  const xOf = (event: { clientX: number }): number =>
    event.clientX - (plot.current?.getBoundingClientRect().left ?? 0)
  const timeAt = (x: number): number => Math.min(Math.max(axis.time(x), 0), now)

  const onWheel = useEffectEvent((event: WheelEvent) => {
    const { deltaX, deltaY, target } = event
    const onRuler = target instanceof Element && target.closest('.ruler')
    if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
      setView(scale.pan(view, (deltaX || deltaY) / axis.width))
    } else if (event.ctrlKey || event.metaKey || onRuler) {
      const anchor = Math.min(Math.max(xOf(event) / axis.width, 0), 1)
      setView(scale.zoom(view, 2 ** (deltaY / WHEEL_PIXELS_TO_DOUBLE), anchor))
    } else return
    event.preventDefault()
  })
  useEffect(() => {
    // React's own wheel listener is passive, and could not keep Ctrl from zooming the page.
    const element = chart.current
    const listener = (event: WheelEvent): void => onWheel(event)
    element?.addEventListener('wheel', listener, { passive: false })
    return () => element?.removeEventListener('wheel', listener)
  }, [chart])

  const rangeTo = (start: Drag, x: number): TimeRange => ({
    from: Math.min(start.t, timeAt(x)),
    to: Math.max(start.t, timeAt(x)),
  })

  return {
    draft,
    handlers: {
      onPointerDown(event) {
        const x = xOf(event)
        const pans = event.shiftKey || event.button === 1
        const starts = x >= 0 && x <= axis.width && event.button < 2
        drag.current = starts ? { x, t: timeAt(x), pans, view } : null
      },
      onPointerMove(event) {
        if (event.buttons === 0) drag.current = null
        const start = drag.current
        const x = start ? xOf(event) : 0
        if (!start || (!draft && Math.abs(x - start.x) < DRAG_PIXELS)) return
        event.currentTarget.setPointerCapture(event.pointerId)
        if (start.pans) setView(scale.pan(start.view, (start.x - x) / axis.width))
        else setDraft(rangeTo(start, x))
      },
      onPointerUp(event) {
        const start = drag.current
        const dragged = start && event.currentTarget.hasPointerCapture(event.pointerId)
        if (dragged && !start.pans) setFilter({ range: rangeTo(start, xOf(event)) })
        drag.current = null
      },
      onLostPointerCapture: () => setDraft(null),
    },
  }
}
