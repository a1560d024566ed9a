import { readFileSync } from 'node:fs'
import { chromium } from '@playwright/test'
import { findBrowser } from './find-browser.mjs'

// The installers want a bitmap. macOS draws an icon's body on 824 of 1024 pixels.
const browser = await chromium.launch({ executablePath: findBrowser() })
const page = await browser.newPage({ viewport: { width: 1024, height: 1024 } })
await page.setContent(
  `<style>body { margin: 100px } svg { display: block; filter: drop-shadow(0 10px 12px #0005) }</style>
  ${readFileSync('resources/icon.svg', 'utf8')}`,
)
await page.screenshot({ path: 'resources/icon.png', omitBackground: true })
await browser.close()
