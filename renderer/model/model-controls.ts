import type { AgentInfo } from '../../shared/api/types.ts'
import type { App } from '../app/context.ts'
import { TabStore } from '../app/tab-store.ts'

/** The fault selected in the composer, by agent id. Null turns `--model-fault` off. */
export const chosenFaults = new TabStore<string | null>('model-faults')

/** The `modelFault` to send with each turn or reply from this window. */
export function chosenFault({ id, model }: AgentInfo): string | null | undefined {
  return model ? chosenFaults.all()[id] : undefined
}

export async function setHold({ client, attempt, agent }: App, hold: boolean): Promise<void> {
  const params = { id: agent.id }
  await attempt(client.call('PUT /api/agents/:id/model/hold', { params, body: { hold } }))
}
