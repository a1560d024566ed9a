import { z } from 'zod'
import { APPROVAL_MODES } from '../../../shared/contract/approval-policy.ts'
import {
  flag,
  formatVersion,
  type Mistake,
  nonEmptyText,
  unknownName,
} from '../../../shared/formats/yaml-fields.ts'

const text = nonEmptyText.transform((value) => value.trim())
const amount = z
  .string()
  .regex(/^\d+(?:\.\d+)?$/, 'must be a number.')
  .transform(Number)
const names = z
  .array(text)
  .nullish()
  .transform((list) => list ?? [])
const byName = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.record(z.string(), z.strictObject(shape)).default({})

export const organisationSchema = z.strictObject({
  version: formatVersion,
  id: text,
  name: text,
  approvalMode: z.enum(APPROVAL_MODES).default('ask'),
  agent: z.strictObject({
    approvalMode: z.enum(APPROVAL_MODES).nullable().default(null),
    models: names,
    skills: names,
    skillsInPrompt: names,
    knowledge: names,
    tools: names,
  }),
  defaultUser: text,
  users: byName({
    id: text,
    name: text,
    department: text,
    applications: names,
    skills: names,
    knowledge: names,
    toolsOff: names,
    connections: byName({ live: flag.default(true), permissions: names }),
  }),
  departments: byName({ blockedModels: names }),
  providers: byName({ key: text }),
  models: byName({ provider: text, served: flag.default(true) }),
  applications: byName({
    active: flag.default(true),
    authorizeUrl: z.url({ protocol: /^https$/, error: 'must be an https URL.' }).optional(),
    tools: byName({
      enabled: flag.default(true),
      provider: text.optional(),
      alwaysAsk: flag.default(false),
    }),
  }),
  skills: byName({ published: flag.default(true), instructions: text }),
  knowledge: byName({
    owner: text,
    online: flag.default(true),
    articles: z.record(z.string(), text).default({}),
  }),
  orders: byName({ item: text, total: amount, status: text, refundable: flag }),
  events: z.array(z.strictObject({ user: text, at: text, title: text })).default([]),
})

export type Organisation = z.output<typeof organisationSchema>
export type Member = Organisation['users'][string]

/** Finds names that are used but not defined. Otherwise a typo would silently remove a right. */
export function undefinedNames(organisation: Organisation): Mistake[] {
  const { agent, users, departments, applications } = organisation
  const tools = Object.assign({}, ...Object.values(applications).map((entry) => entry.tools))
  const sections = { ...organisation, tools }
  const check = (path: string[], used: string | string[], section: keyof typeof sections) => {
    const known = Object.keys(sections[section])
    return [used].flat().flatMap((name, index): Mistake[] => {
      if (known.includes(name)) return []
      const message = unknownName('name', name, known)
      return [{ path: Array.isArray(used) ? [...path, index] : path, message }]
    })
  }
  return [
    check(['defaultUser'], organisation.defaultUser, 'users'),
    check(['agent', 'skillsInPrompt'], agent.skillsInPrompt, 'skills'),
    ...(['models', 'skills', 'knowledge', 'tools'] as const).map((section) =>
      check(['agent', section], agent[section], section),
    ),
    ...Object.entries(departments).map(([key, { blockedModels }]) =>
      check(['departments', key, 'blockedModels'], blockedModels, 'models'),
    ),
    ...Object.entries(users).flatMap(([key, user]) => [
      check(['users', key, 'department'], user.department, 'departments'),
      check(['users', key, 'toolsOff'], user.toolsOff, 'tools'),
      check(['users', key, 'connections'], Object.keys(user.connections), 'applications'),
      ...Object.entries(user.connections).map(([name, { permissions }]) =>
        check(['users', key, 'connections', name, 'permissions'], permissions, 'tools'),
      ),
      ...(['applications', 'skills', 'knowledge'] as const).map((section) =>
        check(['users', key, section], user[section], section),
      ),
    ]),
  ].flat()
}
