import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buildIfStale } from './bundle.mjs'
import { ensureDependencies } from './dependencies.mjs'

ensureDependencies()
await buildIfStale()

const server = createServer().listen(0, '127.0.0.1')
await once(server, 'listening')
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())

process.env.NODE_ENV = 'development'
const vite = await import('vite')
// Turnscope's server passes pages on from Vite. The socket for hot reload goes to Vite directly.
const { middlewares } = await vite.createServer({
  // Without a base, the modules in renderer/api/ would be taken for calls of the API.
  base: '/source/',
  server: { middlewareMode: true, hmr: { server, clientPort: port } },
  clearScreen: false,
})
server.on('request', middlewares)

const app = spawn(process.execPath, ['dist/node/turnscope.js', ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: { ...process.env, TURNSCOPE_RENDERER_URL: `http://127.0.0.1:${port}` },
})
// A terminal sends Ctrl-C to the app itself, and a second signal would cut its shutdown short.
process.on('SIGINT', () => {})
process.on('SIGTERM', () => app.kill())
const [code] = await once(app, 'exit')
process.exit(code ?? 1)
