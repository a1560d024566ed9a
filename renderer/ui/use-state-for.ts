import { useState } from 'react'

/**
 * State that resets to `initial` when `owner` changes. Resetting with a `key` would lose the focus.
 */
export function useStateFor<Value>(
  owner: unknown,
  initial: Value,
): [Value, (value: Value) => void] {
  const [held, setHeld] = useState({ owner, value: initial })
  if (held.owner !== owner) setHeld({ owner, value: initial })
  return [held.owner === owner ? held.value : initial, (value) => setHeld({ owner, value })]
}
