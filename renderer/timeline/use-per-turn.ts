import { useState } from 'react'
import type { TurnView } from '../../shared/timeline/view.ts'

/** State that goes back to `initial` on another turn. A `key` would do it too, but lose the focus. */
export function usePerTurn<Value>(turn: TurnView, initial: Value): [Value, (value: Value) => void] {
  const [held, setHeld] = useState({ turn, value: initial })
  if (held.turn !== turn) setHeld({ turn, value: initial })
  return [held.turn === turn ? held.value : initial, (value) => setHeld({ turn, value })]
}
