import { type ReactNode, useEffect, useState } from 'react'

/** Mounts its children after some animation frames, to split the first render into short tasks. */
export function Deferred({ paints, children }: { paints: number; children: ReactNode }): ReactNode {
  const [left, setLeft] = useState(paints)
  useEffect(() => {
    if (left === 0) return
    const request = requestAnimationFrame(() => setLeft(left - 1))
    return () => cancelAnimationFrame(request)
  }, [left])
  return left === 0 ? children : null
}
