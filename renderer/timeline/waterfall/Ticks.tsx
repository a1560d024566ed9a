import type { ReactNode } from 'react'
import type { Row } from '../../../shared/timeline/view.ts'
import type { Axis } from './axis.ts'

export interface TicksProps {
  axis: Axis
  rows: readonly Row[]
  /** The path of one tick, from its place on the top edge. */
  shape: string
  gap: number
  className: string
}

/** One path for any number of rows. */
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
