import { defineConfig } from '@playwright/test'
import base from '../../playwright.config.ts'

// These need what `npm test` must do without: Electron's binary, a display or the npm registry.
export default defineConfig(base, {
  testDir: '.',
  outputDir: '../../test-results',
  timeout: 600_000,
  workers: 1,
})
