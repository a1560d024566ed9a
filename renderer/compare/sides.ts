import type { TurnView } from '../../shared/timeline/view.ts'

export type Side = 'before' | 'after'

export interface ComparisonProps {
  before: TurnView
  after: TurnView
  onShow(side: Side, row: number): void
}
