import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { buildIfStale } from './bundle.mjs'

/**
 * For `npm install --global <git URL>`, npm runs an install in its temporary clone that inherits
 * `--global`, and so links that clone into place. It would then unpack the package through the link
 * and delete the clone, leaving no command. This gives it a real folder to unpack into.
 */
function unlinkTemporaryClone() {
  const { npm_config_global, npm_config_global_prefix = '', INIT_CWD = '.' } = process.env
  const clone = realpathSync('.')
  // The inner install was started in the clone, and the user's own somewhere else.
  const innerInstallIsOver =
    realpathSync(INIT_CWD) !== clone && basename(clone).startsWith('git-clone')
  if (npm_config_global !== 'true' || !innerInstallIsOver) return
  const lib = process.platform === 'win32' ? '' : 'lib'
  const installed = join(npm_config_global_prefix, lib, 'node_modules', 'turnscope')
  if (!existsSync(installed) || realpathSync(installed) !== clone) return
  unlinkSync(installed)
  mkdirSync(installed)
}

await buildIfStale()
unlinkTemporaryClone()
