import type { RecordingHeader } from '../formats/entries.ts'
import type { AgentInfo } from './types.ts'

/** A thread from the command line or another machine is matched to an agent by its URL. */
export function agentOfThread(
  agents: readonly AgentInfo[],
  { id, url }: RecordingHeader['agent'],
): AgentInfo | undefined {
  const withoutTrailingSlash = (address: string): string => address.replace(/\/+$/, '')
  return (
    agents.find((agent) => agent.id === id) ??
    agents.find(({ settings }) => withoutTrailingSlash(settings.url) === withoutTrailingSlash(url))
  )
}
