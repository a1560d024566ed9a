import { existsSync, readFileSync } from 'node:fs'
import { findBrowser } from './find-browser.mjs'
import { run } from './run.mjs'

/**
 * Finds the browser for the tests, and installs one where there is none.
 * @returns {Promise<boolean>} whether there is one now
 */
export async function ensureBrowser() {
  const { chromium } = await import('@playwright/test')
  const find = () => findBrowser() ?? [chromium.executablePath()].find(existsSync)
  if (!find()) install()
  const path = find()
  console.log(
    path
      ? `The browser tests use ${path}.`
      : 'No browser could be installed. Set TURNSCOPE_TEST_BROWSER to a Chrome or Chromium.',
  )
  return path !== undefined
}

function install() {
  if (process.getuid?.() === 0 && isDebian()) {
    console.log("No Chrome or Chromium was found. Installing Debian's chromium package…")
    run('apt-get update -qq')
    run('apt-get install -y -qq --no-install-recommends chromium fonts-liberation', {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    })
  } else {
    console.log("No Chrome or Chromium was found. Installing Playwright's Chromium…")
    run('npm exec --no -- playwright install --no-shell chromium')
  }
}

/** Not Ubuntu, whose package only points to a snap. */
function isDebian() {
  const release = '/etc/os-release'
  return existsSync(release) && /^ID=debian$/m.test(readFileSync(release, 'utf8'))
}
