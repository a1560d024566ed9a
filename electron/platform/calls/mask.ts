import type { Header } from '../../../shared/api/types.ts'
import { secretsIn } from '../../../shared/export/echoes.ts'

/** Hides header values in a text that, unlike a response body, need not be kept byte for byte. */
export function maskerFor(headers: readonly Header[]): (text: string) => string {
  const secrets = headers
    .flatMap(({ value }) => secretsIn(value))
    .sort((a, b) => b.length - a.length)
  return (text) =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, '*'.repeat(secret.length)), text)
}
