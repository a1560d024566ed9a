import { once } from 'node:events'
import { createServer } from 'node:http'
import { createServer as createHttpsServer } from 'node:https'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { generate } from 'selfsigned'
import { answer, HEALTHY } from './raw-agent.ts'
import { STREAM_HEADERS } from './turns.ts'

async function issue(name, extensions, ca) {
  const options = { keyType: 'ec', algorithm: 'sha256', extensions, ca }
  const made = await generate([{ name: 'commonName', value: name }], options)
  return { cert: made.cert, key: made.private }
}

/** A private authority, with a server and a client of its own, and a client that it does not know. */
export async function makeCertificates() {
  const authority = await issue('Test authority', [{ name: 'basicConstraints', cA: true }])
  const leaf = [{ name: 'basicConstraints', cA: false }]
  const altNames = [
    { type: 2, value: 'agent.test' },
    { type: 7, ip: '127.0.0.1' },
  ]
  return {
    ca: authority.cert,
    server: await issue('agent.test', [...leaf, { name: 'subjectAltName', altNames }], authority),
    client: await issue('platform', leaf, authority),
    stranger: await issue('stranger', leaf),
  }
}

/** Listens on loopback. `close` also ends the open connections. */
export async function listening(server) {
  const sockets = []
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => {
    for (const socket of sockets) socket.destroy()
    server.close()
  }
  return { port: server.address().port, close }
}

/** An agent that demands a client certificate. `calls` lists what it received. */
export async function startMutualAgent({ ca, server }, options = {}) {
  const calls = []
  const settings = { ...server, ca, requestCert: true, ...options }
  const agent = createHttpsServer(settings, async (request, response) => {
    const { method, headers, socket } = request
    const client = socket.getPeerCertificate().subject?.CN
    calls.push({ method, headers, client, name: socket.servername, body: await text(request) })
    if (method === 'GET') response.end(JSON.stringify(HEALTHY))
    else response.writeHead(200, STREAM_HEADERS.flat()).end(answer('Hello, ', client))
  })
  const { port, close } = await listening(agent)
  return { url: `https://127.0.0.1:${port}`, port, calls, close }
}

/** Takes every tunnel to that port of loopback, whatever its host. `tunnels` lists the requests. */
export async function startProxy({ status = 200, tls } = {}) {
  const tunnels = []
  const server = tls ? createHttpsServer(tls) : createServer()
  server.on('connect', ({ url, headers }, socket) => {
    tunnels.push({ to: url, headers })
    socket.write(`HTTP/1.1 ${status} Status\r\n\r\n`)
    if (status !== 200) return
    const agent = connect(Number(url.split(':').at(-1)), '127.0.0.1').on('error', () => {})
    socket
      .on('error', () => {})
      .pipe(agent)
      .pipe(socket)
  })
  const { port, close } = await listening(server)
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, tunnels, close }
}
