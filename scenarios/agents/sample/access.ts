import type { Member, Organisation } from './organisation-schema.ts'
import { TurnError } from './turn-error.ts'

export const BINDINGS = ['models', 'skills', 'knowledge', 'tools'] as const
type Binding = (typeof BINDINGS)[number]

export interface Withheld {
  name: string
  reason: string
  /** The application to sign in to, if a missing sign-in is the only reason. */
  signIn?: string
}

export type Access = Record<Binding, string[]> & { caller: Member; withheld: Withheld[] }

type DenialReason = Omit<Withheld, 'name'> | null

/**
 * Offered = the agent's bindings ∩ the caller's rights. Each list is a filtered copy of the agent's
 * bindings, so a right can never add an entry.
 */
export function resolveAccess(
  organisation: Organisation,
  userId: string | null | undefined,
  hasToken: (caller: Member, application: string) => boolean,
): Access {
  const { agent, users, departments, providers, models, skills, knowledge } = organisation
  const caller =
    Object.values(users).find(({ id }) => id === userId) ?? users[organisation.defaultUser]
  if (!caller) throw new TurnError('no_user', 'The organisation has no default user.')

  const denialReasons: Record<Binding, (name: string) => DenialReason> = {
    models(name) {
      const model = models[name]
      if (!model?.served) return { reason: 'it is not being served' }
      if (departments[caller.department]?.blockedModels.includes(name)) {
        return { reason: `the ${caller.department} department blocks it` }
      }
      return unconfigured(model.provider)
    },
    skills(name) {
      if (!skills[name]?.published) return { reason: 'it is not published' }
      return caller.skills.includes(name) ? null : { reason: `it is not visible to ${caller.name}` }
    },
    knowledge: (name) =>
      knowledge[name]?.owner === organisation.id
        ? null
        : { reason: 'it belongs to another organisation' },
    tools(name) {
      const owner = applicationOf(organisation, name)
      if (!owner?.tool.enabled) return { reason: 'it is switched off for everyone' }
      const { application, active, authorizeUrl, tool } = owner
      if (!active) return { reason: `the application ${application} is not active` }
      if (!caller.applications.includes(application)) {
        return { reason: `the application ${application} is not visible to ${caller.name}` }
      }
      if (caller.toolsOff.includes(name)) return { reason: `${caller.name} has switched it off` }
      return unconfigured(tool.provider) ?? (authorizeUrl ? unconnected(application, name) : null)
    },
  }

  function unconfigured(provider: string | undefined): DenialReason {
    if (provider === undefined || Object.hasOwn(providers, provider)) return null
    return { reason: `its provider ${provider} is not configured` }
  }

  const unconnected = (application: string, tool: string): DenialReason => {
    const connection = caller.connections[application]
    if (connection && !connection.permissions.includes(tool)) {
      return { reason: `${caller.name}'s connection to ${application} has its permission off` }
    }
    if (connection?.live || hasToken(caller, application)) return null
    return { reason: `${caller.name} has not signed in to ${application}`, signIn: application }
  }

  const access: Access = { caller, models: [], skills: [], knowledge: [], tools: [], withheld: [] }
  for (const binding of BINDINGS) {
    for (const name of agent[binding]) {
      const denial = denialReasons[binding](name)
      if (denial) access.withheld.push({ name, ...denial })
      else access[binding].push(name)
    }
  }
  return access
}

type Application = Organisation['applications'][string]

export function applicationOf(
  { applications }: Organisation,
  name: string,
): (Application & { application: string; tool: Application['tools'][string] }) | undefined {
  return Object.entries(applications).flatMap(([application, entry]) => {
    const tool = entry.tools[name]
    return tool ? [{ ...entry, application, tool }] : []
  })[0]
}
