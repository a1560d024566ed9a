import { useState } from 'react'

/** State that resets when `owner` changes. Resetting with a `key` would lose the focus. */
export function useStateFor<Value>(
  owner: unknown,
  initial: Value,
): [Value, (value: Value) => void] {
  const [state, setState] = useState({ owner, value: initial })
  if (state.owner !== owner) setState({ owner, value: initial })
  return [state.owner === owner ? state.value : initial, (value) => setState({ owner, value })]
}
