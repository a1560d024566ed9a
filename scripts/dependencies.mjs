import { existsSync, readFileSync } from 'node:fs'
import { fail, run } from './run.mjs'

/** Installs the locked packages where one is absent or at another version. */
export function ensureDependencies() {
  if (allInstalled()) return
  console.error('Installing the dependencies, which takes a minute or two…')
  // npm hands its own settings down to scripts, so those of `install --global` and
  // `pack --dry-run` are undone. stdout is left to the caller, whose output may be parsed.
  const flags = '--include=dev --ignore-scripts --no-save --global=false --dry-run=false'
  if (
    !run(`npm install ${flags} --loglevel=error`, {
      stdio: ['ignore', process.stderr, process.stderr],
    })
  ) {
    fail('The dependencies could not be installed. npm gives the cause above.')
  }
}

function allInstalled() {
  /** @type {Record<string, { version: string, optional?: boolean }>} */
  const locked = JSON.parse(readFileSync('package-lock.json', 'utf8')).packages
  return Object.entries(locked).every(([folder, { version, optional }]) => {
    if (folder === '' || optional) return true
    const manifest = `${folder}/package.json`
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version
  })
}
