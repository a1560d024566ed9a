import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { makeTempDir, removeDir } from '../../tests/support/cli.ts'
import { runElectron } from './run-electron.ts'

const DESKTOP = { DISPLAY: ':0' }

let root = ''
beforeEach(() => {
  root = makeTempDir()
})
afterEach(() => removeDir(root))

function writePackage(installer) {
  const folder = join(root, 'node_modules', 'electron')
  mkdirSync(join(folder, 'dist'), { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{}')
  writeFileSync(join(folder, 'install.js'), installer)
}

/** Node stands in for the binary that the installer fetches, and so runs the app's index.js. */
function writeElectron(app) {
  writePackage(`
    const { relative, join } = require('node:path')
    const path = relative(join(__dirname, 'dist'), process.execPath)
    require('node:fs').writeFileSync(join(__dirname, 'path.txt'), path)`)
  writeFileSync(join(root, 'index.js'), app)
}

describe('runElectron', () => {
  it.runIf(process.platform === 'linux')('downloads nothing without a display', async () => {
    writePackage('throw new Error("the installer ran")')
    expect(await runElectron(root, {})).toBe('there is no display')
  })

  it('names the cause of a failed download', async () => {
    writePackage('console.error("TypeError: fetch failed\\n    at node:internal"); process.exit(1)')
    expect(await runElectron(root, DESKTOP)).toBe(
      'its binary could not be downloaded (TypeError: fetch failed)',
    )
  })

  it('names a binary that is not where the setting says', async () => {
    writePackage('')
    const env = { ...DESKTOP, ELECTRON_OVERRIDE_DIST_PATH: join(root, 'nowhere') }
    expect(await runElectron(root, env)).toMatch(/nowhere.*ENOENT/)
  })

  it('fetches the binary, and runs the app as an app even from an editor', async () => {
    writeElectron(
      `require('node:fs').writeFileSync(__dirname + '/env', JSON.stringify(process.env))`,
    )
    expect(await runElectron(root, { ...DESKTOP, ELECTRON_RUN_AS_NODE: '1' })).toBeNull()
    const env = JSON.parse(readFileSync(join(root, 'env'), 'utf8'))
    expect(env).toMatchObject(DESKTOP)
    expect(env).not.toHaveProperty('ELECTRON_RUN_AS_NODE')
  })

  it.each([
    [
      '[1:ERROR:bus.cc:4] No bus\n[1:FATAL:main.cc:2] Running as root is not supported.\n[2:ERROR:zygote.cc:6] write: Broken pipe\n',
      'Running as root is not supported',
    ],
    [
      'electron: error while loading shared libraries: libnss3.so\r\n',
      'electron: error while loading shared libraries: libnss3.so',
    ],
    ['', 'it ended with code 3'],
  ])('picks the cause out of %j', async (log, cause) => {
    writeElectron(`process.stderr.write(${JSON.stringify(log)}); process.exitCode = 3`)
    expect(await runElectron(root, DESKTOP)).toBe(cause)
  })
})
