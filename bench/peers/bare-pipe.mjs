import { connect, createServer } from 'node:net'

// Passes bytes on to the port in its argument, and does nothing else.
const server = createServer({ noDelay: true }, (client) => {
  const provider = connect({ port: Number(process.argv[2]), host: '127.0.0.1', noDelay: true })
  client.pipe(provider).pipe(client)
})
server.listen(0, '127.0.0.1', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  console.log(`http://127.0.0.1:${port}`)
})
