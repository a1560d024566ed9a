import { countOf } from '../../../shared/rules/finding.ts'
import type { IndexRecord } from '../store/thread-index.ts'
import type { LiveThread } from './live-thread.ts'

export function recordOf({ id, view, journal }: LiveThread): IndexRecord {
  const { header, title, turns } = view
  const last = turns.at(-1)
  const findings = turns.flatMap((turn) => turn.findings)

  return {
    summary: {
      id,
      title,
      agentId: header.agent.id,
      agentName: header.agent.name,
      updatedAt: new Date(last?.request.at ?? header.createdAt).toISOString(),
      turns: turns.length,
      outcome: last?.outcome ?? null,
      running: last !== undefined && !last.close,
      errors: countOf('error', findings),
      warnings: countOf('warning', findings),
    },
    size: journal.file.offset,
    files: [...new Set(turns.flatMap(({ request }) => request.attachments.map((file) => file.id)))],
  }
}
