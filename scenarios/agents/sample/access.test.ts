import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { makeTempDir, removeDir } from '../../../tests/support/cli.ts'
import { BINDINGS, resolveAccess } from './access.ts'
import { readOrganisation } from './organisation.ts'
import { registerTools } from './tools/register.ts'

const folder = makeTempDir()
const original = readOrganisation(join(folder, 'organisation.yaml'))
removeDir(folder)

const accessOf = (organisation, user, signedIn = false) =>
  resolveAccess(organisation, organisation.users[user]?.id, () => signedIn)

const registered = (organisation, access) =>
  registerTools({ organisation, access, conversation: { messages: [] } }).map(({ name }) => name)

const drop = (list, name) => list.includes(name) && list.splice(list.indexOf(name), 1)
const set = (target, key, value) => Object.assign(target, { [key]: value })

test.each([
  ['scripted-large', (o) => set(o.models['scripted-large'], 'served', false), 'not being served'],
  ['scripted-large', (o) => set(o.users.linh, 'department', 'warehouse'), 'department blocks'],
  ['apology', (o) => set(o.skills.apology, 'published', false), 'not published'],
  ['apology', (o) => drop(o.users.linh.skills, 'apology'), 'not visible to Linh'],
  ['finance', (o) => set(o.knowledge.finance, 'owner', 'other'), 'another organisation'],
  ['add_note', (o) => set(o.applications.orders.tools.add_note, 'enabled', false), 'for everyone'],
  ['add_note', (o) => set(o.applications.orders, 'active', false), 'not active'],
  ['add_note', (o) => drop(o.users.linh.applications, 'orders'), 'not visible to Linh'],
  ['add_note', (o) => o.users.linh.toolsOff.push('add_note'), 'Linh has switched it off'],
  ['add_note', (o) => delete o.providers.shop, 'provider shop is not configured'],
  ['list_events', (o) => set(o.users.linh.connections.calendar, 'live', false), 'not signed in'],
  ['list_events', (o) => o.users.linh.connections.calendar.permissions.pop(), 'permission off'],
])('%s is removed (%#)', (name, change, reason) => {
  const offered = (access) => BINDINGS.flatMap((binding) => access[binding])
  expect(offered(accessOf(original, 'linh'))).toContain(name)
  const organisation = structuredClone(original)
  change(organisation)
  const access = accessOf(organisation, 'linh')
  expect(offered(access)).not.toContain(name)
  expect(access.withheld.find((entry) => entry.name === name).reason).toContain(reason)
})

test('an absent or unknown user is the default user', () => {
  for (const userId of [undefined, null, '7', 'constructor']) {
    expect(resolveAccess(original, userId, () => false).caller.name).toBe('Mai')
  }
})

test('with no binding left, three tools remain', () => {
  const agent = { ...original.agent, tools: [], skills: [], knowledge: [] }
  const organisation = { ...original, agent }
  expect(registered(organisation, accessOf(organisation, 'mai'))).toEqual([
    'ask_user',
    'calculate',
    'read_result',
  ])
})

/** Every single way to take something away from this organisation. */
function narrowings({ agent, users, departments, providers, ...rest }) {
  const dropEach = (list) => list.map((name) => () => drop(list, name))
  const switchOff = (map, key) => Object.values(map).map((entry) => () => set(entry, key, false))
  return [
    BINDINGS.map((binding) => dropEach(agent[binding])),
    Object.values(users).map((user) => [
      [user.applications, user.skills, user.knowledge].map(dropEach),
      agent.tools.map((tool) => () => user.toolsOff.push(tool)),
      switchOff(user.connections, 'live'),
      Object.values(user.connections).map(({ permissions }) => dropEach(permissions)),
    ]),
    Object.values(departments).map(({ blockedModels }) =>
      agent.models.map((model) => () => blockedModels.push(model)),
    ),
    Object.keys(providers).map((name) => () => delete providers[name]),
    switchOff(rest.models, 'served'),
    switchOff(rest.skills, 'published'),
    switchOff(rest.applications, 'active'),
    Object.values(rest.applications).map(({ tools }) => switchOff(tools, 'enabled')),
  ].flat(4)
}

test('narrowing never adds a tool', () => {
  const users = fc.constantFrom(...Object.keys(original.users))
  const picks = fc.array(fc.nat(), { minLength: 1, maxLength: 30, size: 'max' })
  const property = fc.property(users, fc.boolean(), picks, (user, signedIn, picks) => {
    const organisation = structuredClone(original)
    const ways = narrowings(organisation)
    const offered = () => {
      const access = accessOf(organisation, user, signedIn)
      const bound = BINDINGS.flatMap((binding) => access[binding])
      return { bound, all: [...bound, ...registered(organisation, access)] }
    }
    for (const pick of picks) {
      const before = offered()
      ways[pick % ways.length]()
      const after = offered()
      const bindings = BINDINGS.flatMap((binding) => organisation.agent[binding])
      expect(after.all.filter((name) => !before.all.includes(name))).toEqual([])
      expect(after.bound.filter((name) => !bindings.includes(name))).toEqual([])
    }
  })
  fc.assert(property, { seed: 6, numRuns: 100 })
})
