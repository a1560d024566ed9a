// What EOS asks of every agent: auth, health, an early frame, heartbeats, replay, files and Stop.
// PORT (8000), HOST (127.0.0.1), HEARTBEAT_SECONDS (5), and AGENT_TOKEN to require a bearer token.
import { isUtf8 } from 'node:buffer'
import { createHash, randomUUID, timingSafeEqual } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import { load, save } from './store.mjs'

const { PORT = '8000', HOST = '127.0.0.1', HEARTBEAT_SECONDS = '5', AGENT_TOKEN } = process.env
const MAX_FILE_BYTES = 20 * 1024 * 1024
const MAX_FILE_CHARACTERS = 50_000

// Ids stay strings, since 18 digits do not fit a number.
const id = z.string()
const RunRequest = z.object({
  runId: id,
  threadId: id,
  userId: id.nullish(),
  input: z.string(),
  history: z
    .array(z.object({ role: z.enum(['user', 'assistant']), content: z.string() }))
    .nullish(),
  attachments: z
    .array(z.object({ id, url: z.url(), name: id, mime: id, sizeBytes: z.number() }))
    .nullish(),
  resume: z
    .object({ interruptId: id.nullish(), decision: z.string(), value: z.unknown().optional() })
    .nullish(),
})

/** @typedef {z.infer<typeof RunRequest>} Run */
/** @typedef {{ id: string, type: string, [field: string]: unknown }} Interrupt */
/** @typedef {(run: Run, turn: Turn) => Promise<Interrupt | void>} Respond */

/** Writes the frames of one turn, in an order that EOS accepts. */
export class Turn {
  /** @type {object[]} */
  frames = []
  hasText = false
  /** @type {{ kind: string, messageId: string } | null} */
  #open = null

  /** @param {(frame: object) => void} write @param {AbortSignal} signal Fires on Stop. */
  constructor(write, signal) {
    this.write = write
    this.signal = signal
  }

  /** @param {object} frame */
  send(frame) {
    this.frames.push(frame)
    this.write(frame)
  }

  /** @param {string} delta @param {'TEXT' | 'REASONING'} kind */
  say(delta, kind = 'TEXT') {
    if (this.#open?.kind !== kind) {
      if (!delta.trim()) return // No empty bubble.
      this.endMessage()
      this.#open = { kind, messageId: randomUUID() }
      this.send({ type: `${kind}_MESSAGE_START`, messageId: this.#open.messageId })
    }
    this.hasText ||= kind === 'TEXT'
    if (delta)
      this.send({ type: `${kind}_MESSAGE_CONTENT`, messageId: this.#open.messageId, delta })
  }

  endMessage() {
    if (!this.#open) return
    this.send({ type: `${this.#open.kind}_MESSAGE_END`, messageId: this.#open.messageId })
    this.#open = null
  }

  /** @param {string} toolCallId @param {string} toolName @param {unknown} args */
  call(toolCallId, toolName, args) {
    this.endMessage()
    this.send({ type: 'TOOL_CALL_START', toolCallId, toolName })
    this.send({ type: 'TOOL_CALL_ARGS', toolCallId, delta: JSON.stringify(args ?? {}) })
    this.send({ type: 'TOOL_CALL_END', toolCallId })
  }

  /** @param {string} toolCallId @param {string} content */
  result(toolCallId, content) {
    this.send({ type: 'TOOL_CALL_RESULT', toolCallId, content })
  }
}

/**
 * The user's message for a model: the input and the text of each file, and the files that are not
 * text. It has no link and no system notice, since a model may repeat what it is given.
 * @param {Run} run @param {AbortSignal} signal
 */
export async function readMessage({ threadId, input, attachments }, signal) {
  const lines = [input.replace(/^\[System notice.*/gim, '(A file did not arrive.)')]
  const binaries = []
  for (const { id, url, name, mime, sizeBytes } of attachments ?? []) {
    // Saved by id, because the link expires. The download gets none of our headers.
    const key = `file:${threadId}:${id}`
    let base64 = await load(key)
    if (base64 === undefined && sizeBytes <= MAX_FILE_BYTES) {
      const response = await fetch(url, { signal })
      console.log(`download: ${response.status}`)
      const body = Buffer.from(await response.arrayBuffer())
      if (response.ok) base64 = body.toString('base64')
      if (response.ok) await save(key, base64)
    }
    const bytes = Buffer.from(base64 ?? '', 'base64')
    if (base64 === undefined) lines.push(`(The file ${name} has expired or is too large.)`)
    else if (!isUtf8(bytes)) binaries.push({ name, mime, base64 })
    else lines.push(`The file ${name} begins:\n${String(bytes).slice(0, MAX_FILE_CHARACTERS)}`)
  }
  return { text: lines.join('\n\n'), binaries }
}

/** The last turn of each busy thread. @type {Map<string, Promise<unknown>>} */
const busyThreads = new Map()

/** One turn at a time on a thread. @template T @param {string} id @param {() => Promise<T>} work */
function inOrder(id, work) {
  const result = (busyThreads.get(id) ?? Promise.resolve()).then(work)
  const done = result.catch(() => {})
  busyThreads.set(id, done)
  done.then(() => busyThreads.get(id) === done && busyThreads.delete(id))
  return result
}

/** Resolves with the turn's outcome. @param {Run} run @param {Turn} turn @param {Respond} respond */
async function runOnce(run, turn, respond) {
  turn.signal.throwIfAborted()
  const earlier = await load(`run:${run.runId}`)
  if (earlier) {
    for (const frame of earlier.frames) turn.send(frame)
    return earlier.outcome
  }
  const interrupt = await respond(run, turn).finally(() => turn.endMessage())
  if (!interrupt && !turn.hasText) throw new Error('The answer is empty.')
  const outcome = interrupt ? { type: 'interrupt', interrupts: [interrupt] } : { type: 'success' }
  await save(`run:${run.runId}`, { frames: turn.frames, outcome })
  return outcome
}

/** @param {Run} run @param {import('node:http').ServerResponse} response @param {Respond} respond */
async function stream(run, response, respond) {
  response.writeHead(200, {
    'Content-Type': 'text/event-stream',
    'Cache-Control': 'no-cache',
    'X-Accel-Buffering': 'no',
  })
  const heartbeat = setInterval(() => response.write(': ping\n\n'), +HEARTBEAT_SECONDS * 1000)
  const stop = new AbortController()
  response.on('close', () => stop.abort())
  /** @param {object} frame */
  function write(frame) {
    const envelope = { event_id: randomUUID(), run_id: run.runId, timestamp: Date.now() }
    response.write(`data: ${JSON.stringify({ ...frame, ...envelope })}\n\n`)
  }

  write({ type: 'STEP_STARTED', stepId: 'answer', name: 'Answer' }) // Before anything slow.
  let terminal
  try {
    const turn = new Turn(write, stop.signal)
    const outcome = await inOrder(run.threadId, () => runOnce(run, turn, respond))
    terminal = { type: 'RUN_FINISHED', outcome }
  } catch (error) {
    if (stop.signal.aborted) return console.log(`disconnect: run ${run.runId} stopped`)
    // An error's text may hold a key or a stack trace, so only the log gets it.
    console.error(`run ${run.runId} failed:`, error)
    terminal = {
      type: 'RUN_ERROR',
      message: 'I could not finish. Please try again.',
      code: 'agent',
    }
  } finally {
    clearInterval(heartbeat)
  }
  write({ type: 'STEP_FINISHED', stepId: 'answer' })
  write(terminal)
  response.end()
}

function isAuthorized(header = '') {
  const digest = (text = '') => createHash('sha256').update(text).digest()
  return !AGENT_TOKEN || timingSafeEqual(digest(header), digest(`Bearer ${AGENT_TOKEN}`))
}

/** `respond` returns an interrupt to pause, and throws to fail. @param {Respond} respond */
export function serve(respond, isHealthy = async () => true) {
  const server = createServer(async (request, response) => {
    const reply = (status = 200, body = {}) =>
      response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body))
    const route = `${request.method} ${request.url}`
    if (!isAuthorized(request.headers.authorization)) return reply(401, { error: 'Wrong token.' })
    if (route === 'GET /health') {
      return reply(200, { status: (await isHealthy()) ? 'ok' : 'down', protocolVersions: ['1'] })
    }
    if (route !== 'POST /runs') return reply(404, { error: `No route for ${route}.` })
    const { data, error } = RunRequest.safeParse(await json(request).catch(() => null))
    return data ? stream(data, response, respond) : reply(422, { error: z.prettifyError(error) })
  })
  server.listen(+PORT, HOST, () => {
    const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
    console.log(`http://${HOST}:${port}`)
  })
}
