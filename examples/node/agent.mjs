// A small, correct External Agent in plain Node, with no dependencies: node agent.mjs
// PORT (8000), HOST (127.0.0.1), HEARTBEAT_SECONDS (5), and AGENT_TOKEN to demand a bearer token.
import { createHash, randomUUID, timingSafeEqual } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const { PORT = '8000', HOST = '127.0.0.1', HEARTBEAT_SECONDS = '5', AGENT_TOKEN } = process.env

// In production, keep both in a database with a TTL: they must outlive a deploy.
// Ids stay strings, since 18 digits do not fit a number.
const threads = new Map()
const completedRuns = new Map()

/** Your model goes here. It sends frames through `turn`, and returns an interrupt to pause. */
async function respond({ input, attachments = [], resume }, thread, turn) {
  if (resume) return await settleRefund(resume, thread, turn)
  thread.said.push(input)
  const order = /\border (\d+)/i.exec(input)?.[1]
  const seconds = /\bwork for (\d+(?:\.\d+)?) second/i.exec(input)?.[1]

  if (attachments.length > 0) {
    const lines = await Promise.all(attachments.map((file) => describe(file, thread, turn.signal)))
    await turn.say(lines.join('\n\n'))
  } else if (/^\[System notice/im.test(input)) {
    // That line is the platform's, so it is never repeated to the user.
    await turn.say('Your file did not reach me. Please send it again.')
  } else if (order && /refund/i.test(input)) {
    const toolCallId = turn.call('refund_order', { order })
    thread.pause = { id: randomUUID(), toolCallId, order }
    const message = `Refund order ${order}?`
    return { id: thread.pause.id, type: 'approval', message, toolCallId, writes: true }
  } else if (order) {
    turn.result(turn.call('lookup_order', { order }), { order, status: 'delivered' })
    await turn.say(`Order ${order} was delivered.`)
  } else if (/what word/i.test(input)) {
    const words = thread.said.flatMap((said) => /remember this word: *(.+)/i.exec(said)?.[1] ?? [])
    await turn.say(words.length > 0 ? `You told me: ${words.join(', ')}` : 'You told me no word.')
  } else if (/remember this word/i.test(input)) {
    await turn.say('I will remember it.')
  } else if (/long report/i.test(input)) {
    await turn.say('Sales rose, refunds fell, and every parcel left on time. '.repeat(40), 40)
  } else if (seconds) {
    await sleep(seconds * 1000, null, { signal: turn.signal })
    await turn.say('The work is done.')
  } else {
    await turn.say('Hello! Try "Look up order 1042", "Refund order 1042" or "Write a long report".')
  }
}

async function settleRefund({ interruptId, decision }, thread, turn) {
  console.log(`resume: ${decision}`)
  const { pause } = thread
  if (!pause || pause.id !== (interruptId ?? pause.id)) {
    return await turn.say('Nothing is waiting for that answer.')
  }
  thread.pause = null // First, so that a resume that is sent twice pays once.
  const approved = decision === 'approved'
  turn.result(pause.toolCallId, approved ? { refunded: true } : { executed: false })
  await turn.say(`Order ${pause.order} ${approved ? 'is refunded' : 'was not refunded'}.`)
}

/** Saves the file by its id while the link is valid. The link gets no header and is never shown. */
async function describe({ id, url, name }, thread, signal) {
  if (!thread.files.has(id)) {
    const response = await fetch(url, { signal })
    console.log(`download: ${response.status}`)
    const bytes = Buffer.from(await response.arrayBuffer())
    if (response.status === 403) return `The link to ${name} has expired. Please attach it again.`
    if (!response.ok) return `I could not download ${name} (${response.status}).`
    thread.files.set(id, bytes)
  }
  const bytes = thread.files.get(id)
  return `${name} has ${bytes.length} bytes and begins: ${bytes.toString('utf8', 0, 800).slice(0, 200)}`
}

function createTurn(send, signal) {
  return {
    signal,
    async say(text, gapMs = 0) {
      const messageId = randomUUID()
      send({ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' })
      try {
        for (const delta of text.match(/\S+\s*/g)) {
          send({ type: 'TEXT_MESSAGE_CONTENT', messageId, delta })
          await sleep(gapMs, null, { signal })
        }
      } finally {
        send({ type: 'TEXT_MESSAGE_END', messageId })
      }
    },
    call(toolName, args) {
      const toolCallId = randomUUID()
      send({ type: 'TOOL_CALL_START', toolCallId, toolName })
      send({ type: 'TOOL_CALL_ARGS', toolCallId, delta: JSON.stringify(args) })
      send({ type: 'TOOL_CALL_END', toolCallId })
      return toolCallId
    },
    result(toolCallId, value) {
      send({ type: 'TOOL_CALL_RESULT', toolCallId, content: JSON.stringify(value) })
    },
  }
}

async function run(request, response) {
  const { runId, threadId, history = [] } = request
  response.writeHead(200, {
    'Content-Type': 'text/event-stream',
    'Cache-Control': 'no-cache',
    'X-Accel-Buffering': 'no',
  })
  if (completedRuns.has(runId)) return response.end(completedRuns.get(runId))

  // A fork has a threadId of its own, and `history` is all that it may know of its parent.
  const said = history.filter(({ role }) => role === 'user').map(({ content }) => content)
  if (!threads.has(threadId)) threads.set(threadId, { said, files: new Map(), pause: null })

  const heartbeat = setInterval(() => response.write(': ping\n\n'), HEARTBEAT_SECONDS * 1000)
  const stop = new AbortController()
  response.on('close', () => {
    if (!response.writableEnded) console.log(`disconnect: run ${runId} stopped`)
    stop.abort()
  })
  const sent = []
  function send(frame) {
    const envelope = { event_id: randomUUID(), run_id: runId, timestamp: Date.now() }
    sent.push(`data: ${JSON.stringify({ ...frame, ...envelope })}\n\n`)
    response.write(sent.at(-1))
  }

  let terminal
  send({ type: 'STEP_STARTED', stepId: 'answer', name: 'Answer' }) // Before anything slow.
  try {
    const interrupt = await respond(request, threads.get(threadId), createTurn(send, stop.signal))
    const outcome = interrupt ? { type: 'interrupt', interrupts: [interrupt] } : { type: 'success' }
    terminal = { type: 'RUN_FINISHED', outcome }
  } catch (error) {
    if (stop.signal.aborted) return
    console.error(`run ${runId} failed:`, error)
    terminal = { type: 'RUN_ERROR', message: 'Something went wrong.', code: 'internal' }
  } finally {
    clearInterval(heartbeat)
  }
  send({ type: 'STEP_FINISHED', stepId: 'answer' })
  send(terminal)
  if (terminal.type === 'RUN_FINISHED') completedRuns.set(runId, sent.join(''))
  response.end()
}

function isAuthorized({ authorization = '' }) {
  const digest = (text) => createHash('sha256').update(text).digest()
  return !AGENT_TOKEN || timingSafeEqual(digest(authorization), digest(`Bearer ${AGENT_TOKEN}`))
}

const server = createServer(async (request, response) => {
  const reply = (status, body) =>
    response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body))
  const route = `${request.method} ${request.url}`
  if (!isAuthorized(request.headers)) return reply(401, { error: 'Wrong or missing token.' })
  if (route === 'GET /health') return reply(200, { status: 'ok', protocolVersions: ['1'] })
  if (route !== 'POST /runs') return reply(404, { error: `No route for ${route}.` })

  const body = await json(request).catch(() => null)
  if (!['runId', 'threadId', 'input'].every((field) => typeof body?.[field] === 'string')) {
    return reply(422, { error: 'Send JSON with the strings runId, threadId and input.' })
  }
  await run(body, response).catch((error) => response.destroy(error))
})
server.listen(PORT, HOST, () => console.log(`http://${HOST}:${server.address().port}`))
