import { lstatSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ensureDependencies } from './dependencies.mjs'

const SOURCE_FOLDERS = ['shared', 'electron', 'renderer', 'scenarios', 'resources']
const STAMP = join('dist', '.built')

/** Builds dist/ with every Vite configuration of the project. */
export async function build() {
  ensureDependencies()
  console.error('Building Turnscope…')
  const started = new Date()
  rmSync(STAMP, { force: true })
  const vite = await import('vite')
  // A shell's or a test runner's NODE_ENV would bundle React's development build.
  process.env.NODE_ENV = 'production'
  await Promise.all(configFiles().map((configFile) => vite.build({ configFile, logLevel: 'warn' })))
  writeFileSync(STAMP, '')
  utimesSync(STAMP, started, started)
}

export async function buildIfStale() {
  const built = statSync(STAMP, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const sources = SOURCE_FOLDERS.flatMap((folder) => [
    folder,
    ...readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  ])
  const inputs = ['package.json', 'package-lock.json', ...configFiles(), ...sources]
  if (inputs.some((path) => lstatSync(path).mtimeMs > built)) await build()
}

function configFiles() {
  return readdirSync('.').filter((name) => /^vite\.(.+\.)?config\.ts$/.test(name))
}
