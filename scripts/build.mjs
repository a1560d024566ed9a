import { readdirSync } from 'node:fs'
import { build } from 'vite'

for (const configFile of readdirSync('.').filter((name) =>
  /^vite\.(.+\.)?config\.ts$/.test(name),
)) {
  await build({ configFile, logLevel: 'warn' })
}
