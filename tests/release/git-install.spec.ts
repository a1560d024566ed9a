import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from '@playwright/test'
import { CHECKOUT, expectWorkingPackage, test } from '../desktop/installed.ts'

// git installs the last commit, not the working tree.
const URL = `git+${pathToFileURL(CHECKOUT)}`

test('a project installs the command from a git URL, and keeps no build tool', async ({
  outside,
  page,
}) => {
  outside.run(`npm install "${URL}"`)
  const modules = join(outside.dir, 'node_modules')
  expect(readdirSync(modules).filter((name) => !name.startsWith('.'))).toEqual(['turnscope'])
  await expectWorkingPackage(
    outside,
    page,
    join(modules, 'turnscope'),
    'npm exec --no -- turnscope',
  )
})

test('a git URL installs globally', async ({ outside }) => {
  outside.run(`npm install --global --prefix global "${URL}"`)
  expect(lintGlobally(outside).turns).toHaveLength(1)
})

test('a fresh clone packs a tarball that installs globally', async ({ outside }) => {
  outside.run(`git clone "${CHECKOUT}" clone`)
  const tarball = outside.run('npm pack -s', join(outside.dir, 'clone')).trim()
  outside.run(`npm install --global --prefix global ./clone/${tarball}`)
  expect(lintGlobally(outside).turns).toHaveLength(1)
})

function lintGlobally(outside) {
  const bin = join(outside.dir, 'global', process.platform === 'win32' ? '' : 'bin', 'turnscope')
  return JSON.parse(outside.run(`"${bin}" lint turn.jsonl --json`))
}
