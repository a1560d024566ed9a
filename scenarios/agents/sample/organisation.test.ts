import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { makeTempDir, removeDir } from '../../../tests/support/cli.ts'
import { sampleAgent } from './agent.ts'
import { readOrganisation } from './organisation.ts'
import { APPLICATION_TOOLS } from './tools/applications.ts'

const folder = makeTempDir()
const path = join(folder, 'new', 'organisation.yaml')
const original = readOrganisation(path)
const text = readFileSync(path, 'utf8')
afterAll(() => removeDir(folder))

function read(edited) {
  writeFileSync(path, edited)
  return readOrganisation(path)
}

test('the file has the users that the window offers, and binds the tools that exist', () => {
  const ids = (users) => users.map(({ id }) => id)
  expect(ids(Object.values(original.users))).toEqual(ids(sampleAgent.users))
  expect(original.agent.tools.toSorted()).toEqual(APPLICATION_TOOLS.map(({ name }) => name).sort())
})

test('CRLF, a byte-order mark and ids without quotes read the same', () => {
  expect(read(`\ufeff${text.replaceAll('\n', '\r\n').replaceAll('"', '')}`)).toEqual(original)
})

test('a list may be left empty', () => {
  expect(read(text.replace('[export_orders]', '')).users.ken.toolsOff).toEqual([])
})

test.each([
  ['a misspelt key', 'toolsOff:', 'toolsOf:', 'Unknown key `toolsOf`. Did you mean `toolsOff`?'],
  ['a misspelt right', '[orders, workspace]', '[ordres, workspace]', 'Did you mean `orders`?'],
  ['a wrong value', 'online: false', 'online: maybe', '`online` must be `true` or `false`.'],
  ['a wrong mode', 'approvalMode: ask', 'approvalMode: never', 'Unknown value `never`'],
  ['a newer version', 'version: 1', 'version: 2', 'format version 2'],
  ['broken YAML', 'name: Ken', 'name: Ken: warehouse', 'A colon and a space'],
])('%s is refused with its line', (_, from, to, cause) => {
  const line = text.slice(0, text.indexOf(from)).split('\n').length
  expect(() => read(text.replace(from, to))).toThrow(`organisation.yaml:${line}:`)
  expect(() => readOrganisation(path)).toThrow(cause)
})
