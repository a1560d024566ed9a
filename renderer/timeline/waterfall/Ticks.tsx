import type { ReactNode } from 'react'
import type { Row } from '../../../shared/timeline/view.ts'
import type { Axis } from './axis.ts'

export interface TicksProps {
  axis: Axis
  rows: readonly Row[]
  /** The SVG path of one tick, relative to its position on the top edge. */
  shape: string
  gap: number
  className: string
}

/** Draws all ticks as one SVG path, which stays fast for any number of rows. */
export function Ticks({ axis, rows, shape, gap, className }: TicksProps): ReactNode {
  const path = axis
    .sample(rows, gap)
    .map(({ t }) => `M${Math.round(axis.x(t)) + 0.5} 0${shape}`)
    .join('')
  return (
    <svg className={`ticks ${className}`} aria-hidden>
      <path d={path} />
    </svg>
  )
}
