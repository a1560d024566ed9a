import { spawnSync } from 'node:child_process'

/**
 * Runs a fixed command line that cmd.exe and sh read alike. It needs a shell because npm is a batch
 * file on Windows.
 * @param {string} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {boolean} whether it succeeded
 */
export function run(command, options) {
  return spawnSync(command, { shell: true, stdio: 'inherit', ...options }).status === 0
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message)
  process.exit(1)
}
