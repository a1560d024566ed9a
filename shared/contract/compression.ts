/** As in a browser, a value that is not a compression, such as `none`, leaves the body as it is. */
const COMPRESSION = /^(?:gzip|deflate|br|zstd|compress|dcb|dcz)$/

/** The compressions that a `Content-Encoding` header names, in the order they were applied. */
export function compressionsIn(contentEncoding: string | null | undefined): string[] {
  return (contentEncoding ?? '')
    .split(',')
    .map((word) => word.trim().toLowerCase().replace(/^x-/, ''))
    .filter((word) => COMPRESSION.test(word))
}
