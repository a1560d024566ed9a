// The package's entry point also loads fetch, WebSocket and the mocks, which slows every start.
declare module 'undici/lib/dispatcher/client.js' {
  export { Client as default } from 'undici'
}
