import type { FinishEvent } from '../../events/events.ts'
import type { RequestEntry } from '../../formats/entries.ts'
import { isJsonObject, type JsonObject, stringOrNull } from '../../json.ts'
import type { Block } from '../../transcript/blocks.ts'
import { newPause, type Pause, pausedTool } from '../../transcript/pauses.ts'
import type { Conclusion } from '../profile.ts'
import { mayBeFrontendTool, toolsIn } from './content.ts'
import { approvalPayload, questionsOf } from './form.ts'
import { frameworkCards } from './frameworks.ts'
import { FRONTEND_TOOL, frontendPause } from './frontend-tools.ts'

/** A run that leaves calls to the application is a completed one, though it has pauses. */
export function conclude(
  finish: FinishEvent,
  calls: readonly Block[],
  request: RequestEntry,
): Conclusion {
  if (finish.cancelled) return { outcome: 'stopped', pauses: [] }
  const pendingIds = new Set(finish.pendingCalls)
  const pending = calls.filter(
    ({ id, name, withdrawn }) =>
      pendingIds.has(id) && !withdrawn && mayBeFrontendTool(request, name),
  )
  if (!finish.interrupts) return { outcome: 'completed', pauses: pending.map(frontendPause) }

  const byId = new Map(
    finish.interrupts.filter(isJsonObject).map((interrupt) => [interrupt.id, interrupt]),
  )
  const pauses = [...byId.values()].flatMap((interrupt) =>
    frameworkCards(interruptPause(interrupt, calls), calls),
  )
  // The agent's own calls wait for the resume, and so does one that an interrupt is about.
  const declared = toolsIn(request.body)
  const taken = new Set(pauses.flatMap(({ tool, interruptId }) => [tool?.callId, interruptId]))
  const frontend = pending.filter(({ id, name }) => declared.has(name) && !taken.has(id))
  return { outcome: 'interrupted', pauses: [...pauses, ...frontend.map(frontendPause)] }
}

/** A call that is answered with a tool message. One that came as an interrupt is not. */
export function isFrontendCall({ kind, raw }: Pause): boolean {
  return kind === FRONTEND_TOOL && !('reason' in raw)
}

function interruptPause(interrupt: JsonObject, calls: readonly Block[]): Pause {
  const pause = newPause(interrupt, stringOrNull(interrupt.reason) ?? '')
  const { toolCallId, metadata } = interrupt
  // AG-UI has no fields for the application behind a tool, so those are read from `metadata`.
  const tool =
    toolCallId === undefined
      ? null
      : pausedTool({ ...(isJsonObject(metadata) && metadata), toolCallId }, calls)
  const common = { ...pause, tool, expiresAt: stringOrNull(interrupt.expiresAt) }
  return approvalPayload(interrupt, true) === undefined
    ? { ...common, questions: questionsOf(interrupt, pause.message) }
    : { ...common, card: 'approval' }
}
