import type { RunRoutes, ScenarioInfo } from '../../shared/api/runs.ts'
import { SIZE_LIMITS } from '../../shared/contract/limits.ts'
import { toBase64 } from '../../shared/formats/chunk.ts'
import { InputError } from '../../shared/input-error.ts'
import { formatBytes } from '../../shared/text.ts'
import type { Client } from '../api/client.ts'

async function encode(file: File, limit: number): Promise<string> {
  if (file.size <= limit) return toBase64(new Uint8Array(await file.arrayBuffer()))
  throw new InputError(`${file.name} is too large: the limit is ${formatBytes(limit)}.`)
}

/** A page cannot read a file's folder, so attachments are picked along with their scenario. */
export async function openScenarios(
  client: Client<RunRoutes>,
  picked: File[],
): Promise<ScenarioInfo | null> {
  const scenarios = picked.filter(({ name }) => /\.ya?ml$/i.test(name))
  if (picked.length > 0 && scenarios.length === 0) {
    throw new InputError('A scenario is a .yaml or .yml file, and none was selected.')
  }
  const others = picked.filter((file) => !scenarios.includes(file))
  const files = Object.fromEntries(
    await Promise.all(
      others.map(async (file) => [file.name, await encode(file, SIZE_LIMITS.attachmentBytes)]),
    ),
  )
  let opened: ScenarioInfo | null = null
  for (const file of scenarios) {
    const base64 = await encode(file, SIZE_LIMITS.scenarioBytes)
    opened = await client.call('POST /api/scenarios', { body: { name: file.name, base64, files } })
  }
  return opened
}
