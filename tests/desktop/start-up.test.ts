import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { CLI, startCli } from '../support/cli.ts'

/** The bundler heads each module with its path. */
function packagesLoadedWith(file, seen = new Set()) {
  if (seen.has(file)) return []
  seen.add(file)
  const code = readFileSync(file, 'utf8')
  const captures = (pattern) => [...code.matchAll(pattern)].map(([, capture]) => capture)
  return [
    ...captures(/^\/\/.* node_modules\/((?:@[^/]+\/)?[^/]+)\//gm),
    ...captures(/^import .*"\.\/(.+)";$/gm).flatMap((chunk) =>
      packagesLoadedWith(join(dirname(file), chunk), seen),
    ),
  ]
}

describe('the command', () => {
  it('loads no heavy library before it knows what to do', () => {
    const loaded = new Set(packagesLoadedWith(CLI))
    expect(loaded).toContain('commander')
    const heavy = ['fzstd', 'msw', 'yaml', 'hono', 'xstate', 'selfsigned', '@copilotkit/aimock']
    expect(heavy.filter((name) => loaded.has(name))).toEqual([])
  })

  it('with no arguments and no Electron says why in one line, and serves the app', async () => {
    const app = await startCli([], { env: { ELECTRON_OVERRIDE_DIST_PATH: dirname(CLI) } })
    const page = await fetch(app.url).then((response) => response.text())
    const { code, stdout, stderr } = await app.stop()
    expect(page).toContain('<title>Turnscope')
    expect(stderr).toMatch(/^Electron cannot start: .+\n$/)
    expect({ code, stdout }).toEqual({ code: 0, stdout: `${app.url}\n` })
  })
})
