// A model that speaks OpenAI's Chat Completions, streamed, and answers by the last message:
//   `call NAME {json}`, on one or more lines   those tool calls
//   a tool's result                            a sentence that quotes it
//   a text with the word `long`                text that takes ten seconds
//   anything else                              the user's messages that it was given
// Like a real provider, it answers 400 to a call without its result, and to the reverse.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map(({ text }) => text).join('') : (content ?? '')

const pieces = (text) => text.match(/.{1,5}/gsu) ?? []

function unpairedCall(messages) {
  const waiting = new Set()
  for (const { role, tool_calls: calls = [], tool_call_id: id } of messages) {
    if (role === 'tool' && !waiting.delete(id)) return `The result ${id} follows no tool call.`
    if (role !== 'tool' && waiting.size > 0) break
    for (const call of calls) waiting.add(call.id)
  }
  return waiting.size > 0 ? `The tool call ${[...waiting][0]} has no result.` : null
}

function replyTo(messages) {
  const say = (text) => pieces(text).map((content) => ({ content }))
  const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1)
  if (results.length > 0)
    return { deltas: say(`The tool said: ${results.map(textOf).join(' | ')}`) }

  const text = textOf(messages.at(-1))
  const calls = [...text.matchAll(/^call (\S+) *(.*)$/gm)].flatMap(([, name, args], index) => [
    { index, id: `call_${randomUUID()}`, type: 'function', function: { name, arguments: '' } },
    ...pieces(args || '{}').map((piece) => ({ index, function: { arguments: piece } })),
  ])
  if (calls.length > 0) {
    return { deltas: calls.map((call) => ({ tool_calls: [call] })), reason: 'tool_calls' }
  }
  if (/\blong\b/.test(text)) return { deltas: say('More '.repeat(100)), gapMs: 100 }
  const said = messages.filter(({ role }) => role === 'user').map(textOf)
  return { deltas: say(`You said: ${said.join(' | ')}`) }
}

async function answer({ model, messages }, response) {
  const message = unpairedCall(messages)
  if (message) {
    response.writeHead(400, { 'Content-Type': 'application/json' })
    return response.end(JSON.stringify({ error: { message, type: 'invalid_request_error' } }))
  }
  const { deltas, reason = 'stop', gapMs = 0 } = replyTo(messages)
  const head = {
    id: `chatcmpl-${randomUUID()}`,
    object: 'chat.completion.chunk',
    created: 0,
    model,
  }
  const write = (chunk) => response.write(`data: ${JSON.stringify({ ...head, ...chunk })}\n\n`)
  response.writeHead(200, { 'Content-Type': 'text/event-stream' })
  for (const delta of [{ role: 'assistant', content: '' }, ...deltas]) {
    if (response.destroyed) return
    write({ choices: [{ index: 0, delta, finish_reason: null }] })
    await setTimeout(gapMs)
  }
  write({ choices: [{ index: 0, delta: {}, finish_reason: reason }] })
  write({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } })
  response.end('data: [DONE]\n\n')
}

/** `requests` holds the body of each call that the model has had. */
export async function startModel() {
  const requests = []
  const server = createServer(async (request, response) => {
    requests.push(await json(request))
    await answer(requests.at(-1), response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close }
}
