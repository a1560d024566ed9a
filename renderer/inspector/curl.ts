import type { RequestEntry } from '../../shared/formats/entries.ts'
import type { Header } from '../../shared/formats/settings.ts'
import type { TurnView } from '../../shared/timeline/view.ts'

/** curl works these out itself. */
const COMPUTED_HEADERS = /^(content-length|host|connection)$/i

/** For a POSIX shell. Without `secrets`, the agent's own headers get a placeholder. */
export function curlCommand(request: RequestEntry, secrets: readonly Header[] = []): string {
  const headers = request.headers
    .filter(([name]) => !COMPUTED_HEADERS.test(name))
    .map(([name, logged]) => {
      const secret = secrets.find((header) => header.name.toLowerCase() === name.toLowerCase())
      const value = logged ?? secret?.value ?? '<value>'
      // With a leading @, curl would read the headers from a file.
      const field = name.replace(/^@+/, '')
      return `-H ${shellWord(value === '' ? `${field};` : `${field}: ${value}`)}`
    })
  const body = JSON.stringify(request.body).replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  return [
    `curl -i -N --globoff --proto '=http,https' --url ${shellWord(request.url)}`,
    ...headers,
    `--data-raw ${shellWord(body)}`,
  ].join(' \\\n  ')
}

/** A terminal acts on these even between quotes, and the marks of direction hide what is pasted. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu

function shellWord(text: string): string {
  return `'${text.replace(UNPRINTABLE, ' ').replaceAll("'", "'\\''")}'`
}

/** What the platform's operators ask for when a partner reports a fault. */
export function operatorFacts({ request, error }: TurnView): [name: string, value: string][] {
  return [
    ['runId', request.runId],
    ['threadId', request.threadId],
    ['time', request.at],
    ['error code', error?.code?.replace(UNPRINTABLE, ' ') ?? 'none'],
  ]
}
