import { statSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'

const SETTINGS = ['TURNSCOPE_TEST_BROWSER', 'CHROME_PATH', 'CHROME_BIN']
const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome']

/**
 * The Chrome or Chromium that the tests drive: from a setting, PATH, or its usual place on macOS
 * and Windows, where installers leave PATH alone.
 * @param {NodeJS.ProcessEnv} env
 * @returns {string | undefined}
 */
export function findBrowser(env = process.env) {
  const setting = SETTINGS.find((name) => env[name]?.trim())
  if (setting) {
    const value = env[setting]?.trim() ?? ''
    const path = [resolve(value), ...onPath(value, env)].find(isFile)
    if (!path) throw new Error(`${setting} is "${value}", and there is no such program.`)
    return path
  }
  const windowsRoots = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA]
  return [
    ...PROGRAMS.flatMap((name) => onPath(name, env)),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    ...windowsRoots.flatMap((root) =>
      root ? join(root, 'Google', 'Chrome', 'Application', 'chrome.exe') : [],
    ),
  ].find(isFile)
}

/**
 * @param {string} name
 * @param {NodeJS.ProcessEnv} env
 */
function onPath(name, env) {
  const file = process.platform === 'win32' ? `${name}.exe` : name
  return (env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, file))
}

/** @param {string} path */
function isFile(path) {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

// This list replaces Playwright's. The address bar's pop-ups cost a second of CPU for each page.
const UNWANTED_FEATURES =
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,AimEnabled,NetworkTimeServiceQuerying,DestroyProfileOnBrowserClose'

/** Without a path Playwright takes its own Chromium, which `npm test` installs as a last resort. */
export const launchOptions = () => ({
  channel: 'chromium',
  executablePath: findBrowser(),
  args: [
    '--disable-quic',
    `--disable-features=${UNWANTED_FEATURES}`,
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  ],
})
