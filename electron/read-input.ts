import { createReadStream } from 'node:fs'
import { InputError } from '../shared/input-error.ts'
import { formatBytes } from '../shared/text.ts'
import { fileFault } from './platform/api-error.ts'
import { MOST_RECORDING_BYTES, readAtMost } from './read-at-most.ts'

/** The bytes of a file, or of standard input for `-`. */
export async function readInput(path: string, most = MOST_RECORDING_BYTES): Promise<Buffer> {
  const name = path === '-' ? 'standard input' : path
  const source = path === '-' ? process.stdin : createReadStream(path, { highWaterMark: 1 << 20 })
  const bytes = await readAtMost(source, most).catch((error) => {
    throw new InputError(`Cannot read ${name}: ${fileFault(error)}.`)
  })
  if (bytes) return bytes
  throw new InputError(
    `Cannot read ${name}: it is larger than ${formatBytes(most)}, which is Turnscope's own limit.`,
  )
}
