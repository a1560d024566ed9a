import { once } from 'node:events'
import { constants, createBrotliCompress, createDeflate, createGzip } from 'node:zlib'

export interface Encoder {
  write(bytes: Uint8Array): Promise<Uint8Array>
  end(): Promise<Uint8Array>
}

const COMPRESSORS = new Map([
  ['gzip', () => createGzip({ flush: constants.Z_SYNC_FLUSH })],
  ['deflate', () => createDeflate({ flush: constants.Z_SYNC_FLUSH })],
  ['br', () => createBrotliCompress({ flush: constants.BROTLI_OPERATION_FLUSH })],
])

/** A recording holds a compressed body inflated, so playback compresses it again, chunk by chunk. */
export function encoderFor(contentEncoding: string | null): Encoder {
  const compressor = COMPRESSORS.get(contentEncoding?.toLowerCase().replace(/^x-/, '') ?? '')?.()
  if (!compressor) return { write: async (bytes) => bytes, end: async () => new Uint8Array() }
  const output: Buffer[] = []
  compressor.on('data', (bytes: Buffer) => output.push(bytes))
  return {
    async write(bytes) {
      await new Promise((resolve) => compressor.write(bytes, resolve))
      return Buffer.concat(output.splice(0))
    },
    async end() {
      await once(compressor.end(), 'end')
      return Buffer.concat(output.splice(0))
    },
  }
}
