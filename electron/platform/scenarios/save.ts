import { secretsIn } from '../../../shared/export/echoes.ts'
import { redactRecording } from '../../../shared/export/redact.ts'
import { parseRecording } from '../../../shared/formats/recording.ts'
import { scenarioFromThread } from '../../../shared/scenario/from-thread.ts'
import { foldRecording } from '../../../shared/turn/thread-fold.ts'
import type { Platform } from '../api.ts'

/** A stored thread as a scenario, with the files that it attached. */
export async function scenarioOfThread(platform: Platform, id: string): Promise<string> {
  const recording = parseRecording(await platform.threads.read(id))
  const agentId = recording.header.agent.id
  const isStored = platform.state().agents.some((agent) => agent.id === agentId)
  const headers = isStored ? platform.agents.target(agentId).headers : []
  const thread = foldRecording(redactRecording(recording, { headers }).recording)
  const files = new Map<string, Uint8Array>()
  for (const { id } of thread.turns.flatMap(({ request }) => request.attachments)) {
    const bytes = files.get(id) ?? (await platform.files.read(id))
    if (bytes) files.set(id, bytes)
  }
  return scenarioFromThread(thread, {
    files,
    secrets: headers.flatMap(({ value }) => secretsIn(value)),
  })
}
