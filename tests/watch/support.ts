import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { onTestFinished } from 'vitest'
import { openPlatform, targetAt } from '../support/platform.ts'

/** A bare server that is closed when the test ends. */
export async function serve(listener) {
  const server = createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` })
}

/** Watches the agent at `url`. `turn(n)` resolves with the n-th run of any thread, once it has closed. */
export async function watching(url, settings = {}, watch = {}) {
  const platform = await openPlatform()
  const target = targetAt(url, settings)
  const notices = []
  platform.subscribe(({ event, message }) => event === 'notice' && notices.push(message))
  const runs = []
  const runAt = (index) => {
    if (!runs[index]) {
      runs[index] = {}
      runs[index].began = new Promise((resolve) => Object.assign(runs[index], { resolve }))
    }
    return runs[index]
  }
  let count = 0
  const options = {
    target: () => target,
    began: (thread, turn) => runAt(count++).resolve({ thread, turn }),
  }
  const change = (changes) =>
    platform.watches.start(options, { port: 0, allowedHosts: [], injection: {}, ...changes })
  const began = (n) => runAt(n - 1).began
  async function turn(n) {
    const { thread, turn } = await began(n)
    while (!turn.close) await thread.settled()
    return turn
  }
  return { ...(await change(watch)), platform, target, notices, change, began, turn }
}

/** Resolves with all that the client received, also where the connection broke. */
export function call(url, { body, pieces = body ? [JSON.stringify(body)] : [], ...options } = {}) {
  return new Promise((resolve) => {
    const outgoing = request(url, { method: 'POST', agent: false, ...options })
    outgoing.on('error', (error) => outgoing.res || resolve({ error: error.code }))
    outgoing.on('response', (response) => {
      const chunks = []
      response.on('data', (bytes) => chunks.push(bytes)).on('error', () => {})
      response.on('close', () => {
        const { statusCode: status, statusMessage, rawHeaders, complete } = response
        const bytes = Buffer.concat(chunks)
        resolve({ status, statusMessage, rawHeaders, complete, chunks, bytes, text: String(bytes) })
      })
    })
    for (const piece of pieces) outgoing.write(piece)
    outgoing.end()
  })
}

let lastRunId = 0
export const eosBody = (fields) => ({
  protocolVersion: '1',
  runId: String(++lastRunId),
  threadId: '77',
  agentId: '918273645500000017',
  workspaceId: '918273645500000003',
  userId: '5',
  input: 'Hello',
  history: [],
  attachments: [],
  ...fields,
})

export const rulesOf = (findings) =>
  findings.filter(({ severity }) => severity !== 'note').map(({ rule }) => rule)
