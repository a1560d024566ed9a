import { once } from 'node:events'
import { constants, createBrotliCompress, createDeflate, createGzip } from 'node:zlib'
import { compressionsIn } from '../../shared/contract/compression.ts'

export interface Encoder {
  write(bytes: Uint8Array): Promise<Uint8Array>
  end(): Promise<Uint8Array>
}

const COMPRESSORS = new Map([
  ['gzip', () => createGzip({ flush: constants.Z_SYNC_FLUSH })],
  ['deflate', () => createDeflate({ flush: constants.Z_SYNC_FLUSH })],
  ['br', () => createBrotliCompress({ flush: constants.BROTLI_OPERATION_FLUSH })],
])

/** The magic number, and a header that declares a window of one block (RFC 8878). */
const ZSTD_HEADER = [0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38]
const ZSTD_BLOCK_BYTES = 128 * 1024

/** Node 20 has no zstd, but a zstd frame may contain uncompressed (raw) blocks. */
function zstdFrame(bytes: Uint8Array): Uint8Array {
  const parts: Uint8Array[] = [Uint8Array.from(ZSTD_HEADER)]
  for (let at = 0; at < bytes.length; at += ZSTD_BLOCK_BYTES) {
    const block = bytes.subarray(at, at + ZSTD_BLOCK_BYTES)
    const header = Buffer.alloc(3)
    header.writeUIntLE((block.length << 3) | Number(at + block.length === bytes.length), 0, 3)
    parts.push(header, block)
  }
  return bytes.length > 0 ? Buffer.concat(parts) : bytes
}

/** A recording stores the body decompressed, so playback compresses it again, chunk by chunk. */
export function encoderFor(contentEncoding: string | null): Encoder {
  const compression = compressionsIn(contentEncoding).join()
  if (compression === 'zstd')
    return { write: async (bytes) => zstdFrame(bytes), end: async () => new Uint8Array() }
  const compressor = COMPRESSORS.get(compression)?.()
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
