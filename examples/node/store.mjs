// A JSON file for each key, under DATA_DIR. For several instances, use a database here.
import { createHash, randomUUID } from 'node:crypto'
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

const { DATA_DIR = '.agent-data' } = process.env
const DAY_MS = 24 * 60 * 60 * 1000
const TTL_MS = 30 * DAY_MS

/** @param {string} key */
const pathOf = (key) => join(DATA_DIR, `${createHash('sha256').update(key).digest('hex')}.json`)

/** @param {string} key */
export async function load(key) {
  try {
    return JSON.parse(await readFile(pathOf(key), 'utf8'))
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ENOENT') throw error
  }
}

/** @param {string} key @param {unknown} value */
export async function save(key, value) {
  // A crash during the write must not destroy the old value.
  const draft = pathOf(randomUUID())
  await writeFile(draft, JSON.stringify(value), { mode: 0o600 })
  await rename(draft, pathOf(key))
}

async function removeExpired() {
  for (const name of await readdir(DATA_DIR)) {
    if (!/^[0-9a-f]{64}\.json$/.test(name)) continue
    const file = await stat(join(DATA_DIR, name)).catch(() => null)
    if (file && file.mtimeMs < Date.now() - TTL_MS) await rm(join(DATA_DIR, name))
  }
}

await mkdir(DATA_DIR, { recursive: true })
await removeExpired()
setInterval(removeExpired, DAY_MS).unref()
