import { useEffect, useEffectEvent, useState } from 'react'
import { messageOf } from '../../shared/input-error.ts'

export interface Loaded<Value> {
  value?: Value
  error?: string
}

/** Loads anew whenever `key` changes. Until then it gives nothing, never the result of another key. */
export function useLoaded<Value>(
  key: string,
  load: (signal: AbortSignal) => Promise<Value>,
): Loaded<Value> {
  const [result, setResult] = useState<Loaded<Value> & { key?: string }>({})
  const start = useEffectEvent(load)
  useEffect(() => {
    const controller = new AbortController()
    start(controller.signal)
      .then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      )
      .then((loaded) => controller.signal.aborted || setResult({ key, ...loaded }))
    return () => controller.abort()
  }, [key])
  return result.key === key ? result : {}
}
