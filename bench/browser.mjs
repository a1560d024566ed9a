import { chromium } from '@playwright/test'
import { launchOptions } from '../scripts/find-browser.mjs'

/** @typedef {import('@playwright/test').Page} Page */

/**
 * @template Result
 * @param {(page: Page) => Promise<Result>} work
 */
export async function withPage(work) {
  const browser = await chromium.launch(launchOptions())
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } })
    page.setDefaultTimeout(120_000)
    return await work(page)
  } finally {
    await browser.close()
  }
}

/**
 * Looks once a frame, which is lighter on the page than a locator's polling.
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
export function shown(page, selector, text = '') {
  return page.waitForFunction(
    ({ selector, text }) =>
      [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text)),
    { selector, text },
  )
}
