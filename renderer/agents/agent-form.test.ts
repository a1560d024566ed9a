import { expect, test } from 'vitest'
import { agentSettingsSchema } from '../../shared/formats/settings.ts'
import { formOf, readForm } from './agent-form.ts'

const blank = formOf(null)
const read = (changes) => readForm({ ...blank, ...changes })
const limit = (run) => ({ limits: { ...blank.limits, run } })
const user = (id) => ({ id, name: 'A', readsTranscripts: false })

test('saving a form that was not touched changes nothing, and keeps the header values', () => {
  const settings = agentSettingsSchema.parse({
    name: 'Shop',
    url: 'http://localhost:1',
    limits: { 'first-frame': 1234, idle: null, run: 120_000 },
    alwaysAsk: ['refund', 'Send mail'],
    frontendTools: [{ name: 'locate' }],
    body: { state: { coupon: null } },
  })
  expect(readForm(formOf({ settings, headerNames: ['X-Key'] }))).toEqual({
    draft: { settings, headers: [{ name: 'X-Key', value: null }], connection: {} },
    errors: {},
  })
})

test('values are read as people type them', () => {
  const { draft, errors } = read({
    url: ' http://localhost:9/ ',
    ...limit(' ２Ｓ '),
    alwaysAsk: 'a、b, c,',
    headers: [{ name: ' ', value: '', storedAs: null }],
  })
  expect(errors).toEqual({})
  expect(draft).toMatchObject({
    settings: { name: 'localhost:9', limits: { run: 2000 }, alwaysAsk: ['a', 'b', 'c'] },
    headers: [],
  })
})

test.each([
  ['url', { url: 'localhost:8000' }],
  ['limits.run', limit('10')],
  ['limits.run', limit('0s')],
  ['ids.agentId', { ids: { ...blank.ids, agentId: ' ' } }],
  ['headers.0', { headers: [{ name: 'Renamed', value: '', storedAs: 'X-Key' }] }],
  ['users.1', { users: [user('1'), user(' 1')] }],
  ['frontendTools.0', { frontendTools: [{ name: 'a', description: '', parameters: '[]' }] }],
])('a mistake is reported at %s alone', (field, changes) => {
  expect(Object.keys(read(changes).errors)).toEqual([field])
})
