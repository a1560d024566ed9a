import type { Range } from './body-scanner.ts'

const SLASH = String.raw`\\{0,7}/`
const KEY_NAMES = 'token|key|secret|password|passwd|pwd|auth|sig|signature|credential'

/** Matches `user:password@`, a query value with a key-like name, and another thread's file link. */
const URL_SECRET = new RegExp(
  [
    String.raw`(:${SLASH}${SLASH})([^/?#"'\\ \t\r\n<>]{1,512})(?=@)`,
    String.raw`((?:[?&]|&amp;|\\u0026)[\w-]{0,32}(?:${KEY_NAMES})=)([\w%+/=.~-]+)`,
    String.raw`(/files${SLASH}[\w-]{1,64}${SLASH})([\da-f]{48})`,
  ].join('|'),
  'gi',
)

export function urlSecretRanges(text: string): Range[] {
  return Array.from(text.matchAll(URL_SECRET), (match) => {
    const end = match.index + match[0].length
    return [end - (match[2] ?? match[4] ?? match[6] ?? '').length, end]
  })
}

/** Any query value of an agent's own address may be its key, whatever its name. */
export function addressSecrets(address: string): string[] {
  if (!URL.canParse(address)) return []
  const { password, username, search } = new URL(address)
  const values = search.split('&').map((parameter) => parameter.slice(parameter.indexOf('=') + 1))
  return [password || username, ...values.filter((value) => value.length >= 8)]
}
