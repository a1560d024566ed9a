import { dirname } from 'node:path'
import { DIST_DIR } from '../dist.ts'
import { printAside, safeLine } from './output.ts'
import { runElectron } from './run-electron.ts'

/** Runs the desktop app until it quits. Where it cannot, says why and calls `serve` instead. */
export async function launchDesktop(serve: () => Promise<unknown>): Promise<void> {
  const reason = await runElectron(dirname(DIST_DIR), process.env)
  if (reason === null) return
  printAside(`Electron cannot start: ${safeLine(reason)}. Serving the same app for a browser.`)
  await serve()
}
