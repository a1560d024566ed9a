import { join } from 'node:path'
import { InputError } from '../../shared/input-error.ts'
import { nearMiss } from '../../shared/spelling.ts'
import { listOf, quote } from '../../shared/text.ts'
import { isOwnAgent } from '../platform/agent-registry.ts'
import type { Target } from '../platform/api.ts'
import { cleanConnection } from '../platform/calls/connection-settings.ts'
import { defaultHome } from '../platform/store/home.ts'
import { Locks } from '../platform/store/locks.ts'
import { SettingsStore } from '../platform/store/settings-store.ts'
import { readInput } from '../read-input.ts'
import { type TargetOptions, targetFrom } from './options.ts'

const MOST_PEM_BYTES = 1024 * 1024
const ADDRESS = /^(?:localhost|(?:\S*:)?\d+)$/i

/** The agent that a command calls, given by its URL or by the name it was saved under. */
export async function resolveTarget(typed: string, options: TargetOptions): Promise<Target> {
  const saved = savedAgent(typed)
  if (!saved) refuseMisspeltName(typed.trim())
  const target = targetFrom(saved?.settings.url ?? typed, options, saved)
  const stored = saved?.connection ?? {}
  const connection = cleanConnection({
    ca: (await readPem(options.cacert)) ?? stored.ca,
    cert: (await readPem(options.cert)) ?? stored.cert,
    key: (await readPem(options.key)) ?? (options.cert ? undefined : stored.key),
    passphrase: options.keyPassphraseEnv,
    proxy: options.proxy ?? stored.proxy,
    noProxy: options.noproxy ?? stored.noProxy,
  })
  return { ...target, connection }
}

async function readPem(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined
  const text = new TextDecoder().decode(await readInput(path, MOST_PEM_BYTES))
  if (text === '') throw new InputError(`${path} is empty.`)
  return text
}

const comparable = (name: string): string => name.trim().normalize('NFKC').toLowerCase()

export function savedAgent(typed: string): Target | null {
  const text = typed.trim()
  if (/^https?:/i.test(text)) return null
  // An agent is named after its host by default, and keeps that name when its URL changes.
  const isAddress = ADDRESS.test(text)
  const alike = savedAgents().filter(
    ({ settings: { name, url } }) =>
      comparable(name) === comparable(text) && (!isAddress || new URL(url).host === text),
  )
  const exact = alike.filter(({ settings }) => settings.name === text)
  const [found, ...others] = exact.length > 0 ? exact : alike
  if (others.length > 0) {
    throw new InputError(
      `Several saved agents are named ${quote(text)}. Rename one in the window, or give the URL.`,
    )
  }
  return found ?? null
}

/** A name that fits no agent must not reach DNS. */
function refuseMisspeltName(text: string): void {
  if (ADDRESS.test(text) || /[.:/]/.test(text)) return
  const names = savedAgents().map(({ settings }) => settings.name)
  const meant = nearMiss(text, names)
  // A word in lower case can be a host, such as a container's service.
  if (!meant && /^[a-z\d_-]*$/.test(text)) return
  const known = names.length > 0 ? ` Saved: ${listOf(names.map((name) => quote(name)))}.` : ''
  throw new InputError(
    `There is no saved agent ${quote(text)}.${meant ? ` Did you mean ${quote(meant)}?` : known} For a host, write its URL with http:// or https://.`,
  )
}

function savedAgents(): Target[] {
  const home = defaultHome()
  const store = new SettingsStore(home, new Locks(join(home, 'locks')))
  return Object.entries(store.settings.read().agents)
    .filter(([id]) => isOwnAgent(id))
    .map(([id, settings]) => ({ id, settings, ...store.secretsOf(id) }))
}
