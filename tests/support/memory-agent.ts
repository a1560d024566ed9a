import { finished, message, sse } from './turns.ts'

/**
 * A script for `startRawAgent` that passes the onboarding check. `reply(input, word)` words its
 * answers; `before(run)` may answer a request in its place, by returning anything.
 */
export function memoryAgent({
  reply = defaultReply,
  before = () => undefined,
  key = (body) => body.threadId,
} = {}) {
  const words = new Map()
  const runs = new Map()
  const script = async (run) => {
    const own = await before(run)
    if (own !== undefined) return own
    const { runId, input, history, attachments } = run.body
    if (runs.has(runId)) return runs.get(runId)
    if (input === 'Write a long report')
      return void run.write(message('a1', 'Chapter one').slice(0, 2))
    for (const { url } of attachments) await (await fetch(url)).arrayBuffer()
    const said = [input, ...history.map(({ content }) => content)].join('\n')
    const told = /word: (\w+)/.exec(said)?.[1]
    if (told) words.set(key(run.body), told)
    runs.set(runId, sse(message('a1', reply(input, words.get(key(run.body)))), finished))
    return runs.get(runId)
  }
  return Object.assign(script, { forget: () => [words, runs].map((store) => store.clear()) })
}

function defaultReply(input, word) {
  if (input.startsWith('What word')) return word ? `You told me ${word}.` : 'You told me none.'
  return input.startsWith('Remember') ? 'Noted.' : 'Hello there.'
}

export const refuse = ({ response }, status, body = '') => {
  response.writeHead(status).end(body)
  return null
}
