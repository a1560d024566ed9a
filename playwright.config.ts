import { defineConfig } from '@playwright/test'
import { launchOptions } from './scripts/find-browser.mjs'

export default defineConfig({
  testDir: 'tests/browser',
  testMatch: '*.spec.ts',
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  // Generous, because no test may depend on the speed of the machine.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 800 },
    locale: 'en-US',
    screenshot: 'only-on-failure',
    actionTimeout: 30_000,
    launchOptions: launchOptions(),
  },
})
