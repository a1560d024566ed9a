import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { delta, ENDING, OPENING, onWire, STREAMS } from './streams.mjs'

// The input says what to send: "<stream> <count>" at full speed, or "paced <count> <per second>".
// `GET /times` tells when the last paced turn wrote each delta, and when its socket closed.
// `GET /times/<threadId>` tells the same of that thread's.

const HEAD = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  'x-accel-buffering': 'no',
}
const now = () => performance.timeOrigin + performance.now()

/** Bodies are made once, so that the reader is what is timed. @type {Map<string, Buffer>} */
const bodies = new Map()
/** By the path that tells them. @type {Map<string, { sent: number[], closed: number }>} */
const times = new Map()

/**
 * @param {string} name
 * @param {number} count
 * @param {object | null} run The ids of an AG-UI run.
 */
function bodyOf(name, count, run) {
  const key = `${name} ${count}`
  const middle = bodies.get(key) ?? Buffer.from(onWire(STREAMS[name]?.(count).slice(0, -1) ?? []))
  bodies.set(key, middle)
  const opening = run ? [{ type: 'RUN_STARTED', ...run }] : []
  return [onWire(opening), middle, onWire([{ type: 'RUN_FINISHED', ...run }])]
}

/**
 * @param {import('node:http').ServerResponse} response
 * @param {number} count
 * @param {number} perSecond
 * @param {string} threadId
 */
function pace(response, count, perSecond, threadId) {
  const own = { sent: /** @type {number[]} */ ([]), closed: 0 }
  const { sent } = own
  const began = now()
  times.set('/times', own).set(`/times/${threadId}`, own)
  response.write(onWire([OPENING]))
  const timer = setInterval(
    () => {
      const due = Math.min(count, ((now() - began) * perSecond) / 1000)
      while (sent.length < due) {
        const frame = onWire([delta(sent.length)])
        sent.push(now())
        response.write(frame)
      }
      if (sent.length === count && !response.writableEnded) response.end(onWire(ENDING))
    },
    Math.max(1, 200 / perSecond),
  )
  response.on('close', () => {
    own.closed = now()
    clearInterval(timer)
  })
}

const server = createServer(async (request, response) => {
  if (request.method === 'GET') {
    const health = { status: 'ok', protocolVersions: ['1'] }
    response.end(JSON.stringify(times.get(request.url ?? '') ?? health))
    return
  }
  const { input, messages, threadId, runId } =
    /** @type {{ input?: string, messages?: { content: string }[], threadId: string, runId: string }} */ (
      await json(request)
    )
  const [name = '', count, perSecond] = (input ?? messages?.[0]?.content ?? '').split(' ')
  response.writeHead(200, HEAD)
  if (name === 'paced') pace(response, Number(count), Number(perSecond), threadId)
  else {
    for (const part of bodyOf(name, Number(count), messages ? { threadId, runId } : null))
      response.write(part)
    response.end()
  }
})
server.listen(0, '127.0.0.1', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  console.log(`http://127.0.0.1:${port}`)
})
