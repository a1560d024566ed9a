import { useEffect, useState } from 'react'
import type { App } from '../app/context.ts'

/**
 * Health is not stored, so an agent from an earlier launch is tested when it is first on show.
 * One that has yet to be started stays untested, or its first turn would be refused.
 */
export function useFirstTest({ client, state, agent: { id } }: App): void {
  const [untested] = useState(
    () => new Set(state.agents.flatMap(({ id, health }) => (health.state === 'unknown' ? id : []))),
  )
  useEffect(() => {
    if (!untested.delete(id)) return
    const test = { params: { id }, query: { ifRunning: 'true' } }
    // Nobody asked for it, so its failure is no news.
    client.call('POST /api/agents/:id/health', test).catch(() => null)
  }, [client, untested, id])
}
