import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { CLI, makeTempDir, removeDir } from '../../tests/support/cli.ts'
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
    const fs = require('node:fs')
    const name = { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' }[process.platform] ?? 'electron'
    const binary = require('node:path').join(__dirname, 'dist', name)
    fs.mkdirSync(require('node:path').dirname(binary), { recursive: true })
    fs.rmSync(binary, { force: true })
    fs.symlinkSync(process.execPath, binary)
    fs.appendFileSync(__dirname + '/../../installs', 'proxy: ' + process.env.ELECTRON_GET_USE_PROXY)
    fs.writeFileSync(__dirname + '/path.txt', name)`)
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

  it('unpacks again after an interruption, only once, and through the proxy', async () => {
    writeElectron('')
    writeFileSync(join(root, 'node_modules/electron/dist/electron'), 'half', { mode: 0o755 })
    const env = { ...DESKTOP, https_proxy: 'http://127.0.0.1:9' }
    expect([await runElectron(root, env), await runElectron(root, env)]).toEqual([null, null])
    expect(readFileSync(join(root, 'installs'), 'utf8')).toBe('proxy: true')
  })

  it('looks inside the bundle of an unpacked Electron on macOS', async () => {
    writePackage('throw new Error("the installer ran")')
    const { platform } = process
    Object.defineProperty(process, 'platform', { value: 'darwin' })
    const reason = runElectron(root, { ELECTRON_OVERRIDE_DIST_PATH: root })
    Object.defineProperty(process, 'platform', { value: platform })
    expect(await reason).toContain(join(root, 'Electron.app/Contents/MacOS/Electron'))
  })

  it('gives the commands that repair the sandbox helper', async () => {
    writeElectron(`
      console.error('[1:FATAL:setuid_sandbox_host.cc:166] The SUID sandbox helper binary was found, but is not configured correctly.')
      process.exitCode = 133`)
    expect(await runElectron(root, DESKTOP)).toMatch(
      /sudo chown root ('.+chrome-sandbox') && sudo chmod 4755 \1/,
    )
  })

  it.skipIf(process.platform === 'win32')('lets one Ctrl-C reach the app once', async () => {
    writeElectron(`
      process.on('SIGINT', () => console.log('SIGINT'))
      process.on('SIGUSR2', () => setImmediate(process.exit))
      setTimeout(() => {}, 30_000)
      console.log(process.pid)`)
    cpSync(dirname(CLI), join(root, 'dist', 'node'), { recursive: true })
    writeFileSync(join(root, 'dist', 'package.json'), '{ "type": "module" }')
    const command = join(root, 'dist', 'node', 'turnscope.js')
    const launcher = spawn(process.execPath, [command], { env: DESKTOP, detached: true })
    const app = Number(await once(launcher.stdout.setEncoding('utf8'), 'data'))
    let heard = ''
    launcher.stdout.on('data', (text) => (heard += text))
    // The terminal signals the whole group, and npm passes the signal on as well.
    process.kill(-launcher.pid, 'SIGINT')
    await expect.poll(() => heard, { timeout: 20_000 }).not.toBe('')
    launcher.kill('SIGINT')
    process.kill(app, 'SIGUSR2')
    expect(await once(launcher, 'close')).toEqual([0, null])
    expect(heard).toBe('SIGINT\n')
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
