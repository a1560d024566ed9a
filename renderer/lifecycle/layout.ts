import type { Phase } from '../../shared/formats/entries.ts'
import type { ChartState } from './chart.ts'

export interface Box {
  state: ChartState
  x: number
  y: number
  width: number
  height: number
}

export interface Arrow {
  from: Phase
  to: Phase
  path: string
  label: { text: string; x: number; y: number; anchor: 'start' | 'end' }
}

export const CHART_WIDTH = 820
const TOP = 30
const GAP = 38
const PORT_GAP = 21
const RUNNING = { x: 116, width: 176, minHeight: 58 }
const FINAL = { x: 668, width: 144, height: 46 }
/** An arrow to an outcome is horizontal until this x, which leaves room for its label. */
const BEND_X = 540

/** The running states go down one column and the outcomes down another. */
export function layOut(states: readonly ChartState[]): {
  boxes: Box[]
  arrows: Arrow[]
  height: number
} {
  const finals = states.filter(({ final }) => final)
  const ends = (phase: Phase): boolean => finals.some((state) => state.phase === phase)
  const boxes: Box[] = []
  let y = TOP
  for (const state of states.filter(({ final }) => !final)) {
    const ports = state.exits.filter(({ to }) => ends(to)).length
    const height = Math.max(RUNNING.minHeight, ports * PORT_GAP + 12, 40 + state.stays.length * 14)
    boxes.push({ state, x: RUNNING.x, y, width: RUNNING.width, height })
    y += height + GAP
  }
  const bottom = y - GAP

  // Place each outcome near the states that lead to it, so that few arrows cross.
  const firstSource = ({ phase }: ChartState): number =>
    boxes.findIndex(({ state }) => state.exits.some(({ to }) => to === phase))
  const step = (bottom - TOP - FINAL.height) / Math.max(1, finals.length - 1)
  const outcomes = finals
    .toSorted((a, b) => firstSource(a) - firstSource(b))
    .map((state, index): Box => ({ state, ...FINAL, y: TOP + index * step }))

  const arrows = boxes.flatMap((from, position) => {
    const eventsTo = ({ state }: Box): string | undefined =>
      from.state.exits.find(({ to }) => to === state.phase)?.events.join(', ')
    const arrow = (
      to: Box,
      path: string,
      x: number,
      y: number,
      anchor: 'start' | 'end',
    ): Arrow => ({
      from: from.state.phase,
      to: to.state.phase,
      path,
      label: { text: eventsTo(to) ?? '', x, y, anchor },
    })
    const across = outcomes.filter(eventsTo).map((to, port, { length }) => {
      const startY = from.y + from.height / 2 + (port - (length - 1) / 2) * PORT_GAP + 4
      const sources = boxes.filter(({ state }) =>
        state.exits.some((exit) => exit.to === to.state.phase),
      )
      const endY = to.y + (to.height * (sources.indexOf(from) + 1)) / (sources.length + 1)
      const startX = from.x + from.width
      const middle = (BEND_X + to.x) / 2
      const path = `M${startX} ${startY}H${BEND_X}C${middle} ${startY} ${middle - 20} ${endY} ${to.x - 10} ${endY}H${to.x}`
      return arrow(to, path, startX + 10, startY - 5, 'start')
    })
    const along = boxes.filter(eventsTo).map((to) => {
      const distance = boxes.indexOf(to) - position
      if (Math.abs(distance) > 1) {
        const [startY, endY] = [from.y + from.height / 2, to.y + to.height / 2]
        const path = `M${from.x} ${startY}h-28V${endY}h28`
        return arrow(to, path, from.x - 35, (startY + endY) / 2, 'end')
      }
      const down = distance > 0
      const x = from.x + from.width * (down ? 0.2 : 0.72)
      const [startY, endY] = down ? [from.y + from.height, to.y] : [from.y, to.y + to.height]
      return arrow(to, `M${x} ${startY}V${endY}`, x + 9, (startY + endY) / 2 + 4, 'start')
    })
    return [...across, ...along]
  })
  return { boxes: [...boxes, ...outcomes], arrows, height: bottom + 4 }
}
