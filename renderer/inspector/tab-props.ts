import type { TurnView } from '../../shared/timeline/view.ts'
import type { Controls } from '../timeline/controls.ts'

export interface TabProps {
  turn: TurnView
  controls: Controls
}
