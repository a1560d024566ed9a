import { useEffect, useState } from 'react'
import type { App } from '../app/context.ts'

/**
 * Health is not stored, so an agent from an earlier launch is tested when it is first selected. An
 * agent that is not running yet stays untested: marking it unavailable would block its first turn.
 */
export function useInitialHealthTest({ client, state, agent: { id } }: App): void {
  const [untested] = useState(
    () => new Set(state.agents.flatMap(({ id, health }) => (health.state === 'unknown' ? id : []))),
  )
  useEffect(() => {
    if (!untested.delete(id)) return
    const test = { params: { id }, query: { ifRunning: 'true' } }
    // The user did not ask for this test, so a failure is not shown.
    client.call('POST /api/agents/:id/health', test).catch(() => null)
  }, [client, untested, id])
}
