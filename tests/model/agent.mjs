// An agent for --start. Its client finds the model and its key in the environment.
import { spawn } from 'node:child_process'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import OpenAI from 'openai'

// A child that leaves the process group, as that of a reloader may.
const helper = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], {
  detached: true,
  stdio: 'ignore',
})
console.log(`pids ${process.pid} ${helper.pid}`)

createServer(async (request, response) => {
  if (request.method === 'GET') return response.end('{"status":"ok","protocolVersions":["1"]}')
  const { input } = await json(request)
  const send = (frame) => response.write(`data: ${JSON.stringify(frame)}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  send({ type: 'TEXT_MESSAGE_START', messageId: 'm1' })
  console.error(`\x1b[32mgot\x1b[0m ${input} with ${process.env.OPENAI_API_KEY}`)
  if (input === 'crash') process.exit(3)
  const messages = [{ role: 'user', content: input }]
  const stream = await new OpenAI().chat.completions.create({ model: 'm1', stream: true, messages })
  for await (const { choices } of stream) {
    const delta = choices[0]?.delta.content
    if (delta) send({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'm1', delta })
  }
  send({ type: 'TEXT_MESSAGE_END', messageId: 'm1' })
  send({ type: 'RUN_FINISHED', outcome: { type: 'success' } })
  response.end()
}).listen(Number(process.argv[2]), '127.0.0.1')
