import { apiClient } from '../support/api.ts'

/** Connects as the page does, and collects the events. */
export async function listen(url) {
  const { headers } = apiClient(url)
  const response = await fetch(new URL('/api/events', url), { headers })
  let text = ''
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(
      new WritableStream({
        write: (chunk) => {
          text += chunk
        },
      }),
    )
    .catch(() => {})
  const all = () =>
    text
      .split('\n')
      .slice(0, -1)
      .filter(Boolean)
      .map((line) => JSON.parse(line))
  const named = (name) => all().filter(({ event }) => event === name)
  return { all, commands: () => named('command'), notices: () => named('notice') }
}
