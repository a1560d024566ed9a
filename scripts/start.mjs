import { buildIfStale } from './bundle.mjs'
import { ensureDependencies } from './dependencies.mjs'

ensureDependencies()
await buildIfStale()
// In this process, so that signals and the exit code need no forwarding.
await import(new URL('../dist/node/turnscope.js', import.meta.url).href)
