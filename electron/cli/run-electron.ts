import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { messageOf } from '../../shared/input-error.ts'

const SIGNALS = ['SIGINT', 'SIGTERM'] as const
const KEPT_ERROR_CHARACTERS = 16_384

/** Runs the app in `root` until it quits. Resolves with the reason where Electron could not run it. */
export async function runElectron(
  root: string,
  env: NodeJS.ProcessEnv,
  args: string[] = [],
): Promise<string | null> {
  if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) {
    return 'there is no display'
  }
  const folder = electronPackage(root)
  if (!folder) return 'the electron package is not installed'

  if (!binaryIn(folder, env)) {
    // On a terminal only: a log gets the one line that tells how it ended.
    if (process.stderr.isTTY) process.stderr.write('Downloading Electron…\r')
    const failure = await run(process.execPath, [join(folder, 'install.js')], env)
    if (failure) return `its binary could not be downloaded (${failure})`
  }
  // Editors built on Electron leave this in their terminals, and it would start a plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...desktopEnv } = env
  const binary = binaryIn(folder, env)
  return binary ? run(binary, [root, ...args], desktopEnv) : 'its binary is missing'
}

function electronPackage(root: string): string | null {
  try {
    return dirname(createRequire(join(root, 'package.json')).resolve('electron/package.json'))
  } catch {
    return null
  }
}

/** Where the package's own entry would look. Importing that downloads, with pages of output. */
function binaryIn(folder: string, env: NodeJS.ProcessEnv): string | null {
  const pathFile = join(folder, 'path.txt')
  const name = existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron'
  if (env.ELECTRON_OVERRIDE_DIST_PATH) return join(env.ELECTRON_OVERRIDE_DIST_PATH, name)
  const binary = join(folder, 'dist', name)
  return existsSync(binary) ? binary : null
}

/** Resolves with the cause of a failure. A signal is passed on, and then ends this process too. */
function run(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string | null> {
  const child = spawn(program, args, { env, stdio: ['ignore', 'inherit', 'pipe'] })
  const stop = (signal: NodeJS.Signals): void => {
    child.once('exit', () => process.exit(0))
    child.kill(signal)
  }
  for (const signal of SIGNALS) process.on(signal, stop)

  let errors = ''
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS)
  })
  return new Promise<string | null>((resolve) => {
    child.on('error', (error) => resolve(messageOf(error)))
    // A browser that a link opened inherits the pipe, and would hold it open long after the app.
    child.on('exit', (code) => code === 0 && child.stderr.destroy())
    child.on('close', (code, signal) =>
      resolve(code === 0 ? null : (causeIn(errors) ?? `it ended with ${signal ?? `code ${code}`}`)),
    )
  }).finally(() => {
    for (const signal of SIGNALS) process.off(signal, stop)
  })
}

/** Chromium logs harmless errors too, so a fatal line comes first, and else the last error. */
function causeIn(errors: string): string | undefined {
  const lines = errors.split(/\r?\n/).filter((line) => /^\S/.test(line))
  const line =
    lines.find((text) => /:FATAL:|Missing X server/.test(text)) ??
    lines.findLast((text) => /error/i.test(text)) ??
    lines.at(-1)
  return line?.replace(/^\[[^\]]*\] /, '').replace(/\.?\s*$/, '')
}
