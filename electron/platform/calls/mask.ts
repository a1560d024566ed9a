import type { Header } from '../../../shared/api/types.ts'
import { secretsIn } from '../../../shared/export/echoes.ts'

/** A shorter value, such as a tenant's name, is more likely to be a word of the text. */
const SHORTEST_MASKED = 8

/** Hides header values in a text that, unlike a response body, need not be kept byte for byte. */
export function maskerFor(headers: readonly Header[]): (text: string) => string {
  const secrets = headers
    .flatMap(({ value }) => secretsIn(value))
    .filter(({ length }) => length >= SHORTEST_MASKED)
    .sort((a, b) => b.length - a.length)
  return (text) =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, '*'.repeat(secret.length)), text)
}
