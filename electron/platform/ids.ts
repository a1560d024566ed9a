import { randomInt, randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { IdFormat } from '../../shared/contract/id-format.ts'
import type { AgentSettings } from '../../shared/formats/settings.ts'
import { PROFILES } from '../../shared/profiles/profiles.ts'

/**
 * 18 digits, and odd: a double cannot represent it, so an agent that parses ids as numbers breaks
 * here.
 */
export function newId(): string {
  const low = randomInt(500_000_000) * 2 + 1
  return `${randomInt(100_000_000, 1_000_000_000)}${String(low).padStart(9, '0')}`
}

export function idFormatOf({ idFormat, profile }: AgentSettings): IdFormat {
  return idFormat ?? PROFILES[profile].idFormat
}

/** A `threadId` or a `runId`. */
export function newIdFor(agent: AgentSettings): string {
  return idFormatOf(agent) === 'uuid' ? randomUUID() : newId()
}

/** A fork's id is a UUID only where that of the main branch is one. */
export function newBranchId(agent: AgentSettings, mainId: string, branch: number): string {
  return idFormatOf(agent) === 'uuid' && isUuid(mainId) ? randomUUID() : `${mainId}:${branch}`
}

export function isUuid(id: string): boolean {
  return z.guid().safeParse(id).success
}
