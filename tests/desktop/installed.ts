import { execSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { test as base, expect } from '@playwright/test'
import { makeTempDir, removeDir } from '../support/cli.ts'
import { RECORDED_ANSWER, RECORDING } from './recording.ts'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))

/** `outside` is a folder beyond the checkout with a recording in it, and ways to run things there. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
  outside: async ({}, use) => {
    const dir = join(makeTempDir(), 'a folder')
    const recording = join(dir, 'turn.jsonl')
    mkdirSync(dir)
    writeFileSync(recording, RECORDING)
    writeFileSync(join(dir, 'package.json'), '{}')
    // Without what `npm test` tells its scripts about the checkout.
    const inherited = Object.entries(process.env).filter(([name]) => !/^npm_.*prefix$/i.test(name))
    const env = { ...Object.fromEntries(inherited), TURNSCOPE_HOME: join(dir, 'home') }
    const children = []
    await use({
      dir,
      recording,
      env,
      run: (command, cwd = dir) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' }),
      /** Starts a Node script that prints an address as its first line. */
      async serve(args, moreEnv = {}) {
        const child = spawn(process.execPath, args, { cwd: dir, env: { ...env, ...moreEnv } })
        const served = { child, stderr: '', exited: once(child, 'close') }
        children.push(served)
        child.stderr.on('data', (text) => (served.stderr += text))
        const line = await Promise.race([
          once(createInterface(child.stdout), 'line'),
          served.exited,
        ])
        served.url = /http:\S+/.exec(line[0])?.[0]
        expect(served.url, served.stderr).toBeTruthy()
        return served
      },
    })
    for (const { child } of children) child.kill()
    await Promise.all(children.map(({ exited }) => exited))
    removeDir(join(dir, '..'))
  },
})

/** Uses each part that the package has to bring: the command, the gallery, the report, the window. */
export async function expectWorkingPackage(outside, page, folder, command) {
  const gallery = JSON.parse(
    outside.run(`${command} run "${join(folder, 'scenarios', 'reject.yaml')}" --json`),
  )
  expect(gallery.turns.at(-1).outcome).toBe('completed')
  outside.run(`${command} export turn.jsonl -o report.html`)
  expect(readFileSync(join(outside.dir, 'report.html'), 'utf8')).toContain(RECORDED_ANSWER)

  const bare = await outside.serve([join(folder, 'dist', 'node', 'turnscope.js')], {
    DISPLAY: ':0',
  })
  await expect
    .poll(() => bare.stderr)
    .toMatch(/^Electron cannot start: the electron package is not/)
  await expectWorkingWindow(page, bare.url)
}

export async function expectWorkingWindow(page, url) {
  const missing = []
  page.on('response', (response) => response.ok() || missing.push(response.url()))
  page.on('pageerror', (error) => missing.push(error.message))
  await page.goto(url)
  await expect(page.getByRole('button', { name: 'Check agent' })).toBeVisible()
  expect(missing).toEqual([])
}
