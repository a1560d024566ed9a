import { build, buildIfStale } from './bundle.mjs'

await (process.argv.includes('--if-stale') ? buildIfStale() : build())
