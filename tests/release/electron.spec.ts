import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { _electron, expect } from '@playwright/test'
import { CHECKOUT, test } from '../desktop/installed.ts'
import { RECORDED_ANSWER } from '../desktop/recording.ts'

test('Electron runs a turn, obeys its menu, opens a recording and quits', async ({ outside }) => {
  const { env } = outside
  const executablePath = createRequire(import.meta.url)('electron')
  // Given a path, Playwright adds no loader of its own to argv, and the app starts as it does for users.
  const app = await _electron.launch({
    executablePath,
    args: [CHECKOUT],
    env,
    chromiumSandbox: true,
  })
  const page = await app.firstWindow()

  await test.step('a turn runs, in a page without Node', async () => {
    const composer = page.getByRole('textbox', { name: 'Message' })
    await composer.fill('Refund order 1042')
    await composer.press('Enter')
    await expect(page.getByRole('button', { name: 'Approve', exact: true })).toBeVisible()
    expect(await page.evaluate('[typeof require, typeof process]')).toEqual([
      'undefined',
      'undefined',
    ])
  })

  await test.step('the clipboard takes text', async () => {
    await page.evaluate(() => navigator.clipboard.writeText('copied'))
    expect(await app.evaluate(({ clipboard }) => clipboard.readText())).toBe('copied')
  })

  await test.step('a link goes to the browser', async () => {
    await app.evaluate(({ shell }) => {
      shell.openExternal = async (url) => {
        globalThis.opened = url
      }
    })
    await page.evaluate(() => void window.open('http://127.0.0.1/link'))
    await expect.poll(() => app.evaluate(() => globalThis.opened)).toBe('http://127.0.0.1/link')
    expect(app.windows()).toHaveLength(1)
  })

  await test.step('the menu reaches the page', async () => {
    await app.evaluate(({ Menu }) =>
      Menu.getApplicationMenu()
        .items.flatMap((menu) => menu.submenu?.items ?? [])
        .find((item) => item.label === 'Add Agent…')
        .click(),
    )
    await expect(page.getByRole('dialog')).toBeVisible()
    await page.keyboard.press('Escape')
  })

  await test.step('a second instance hands over its recording', async () => {
    const second = spawn(executablePath, [CHECKOUT, outside.recording], { env, stdio: 'inherit' })
    expect(await once(second, 'exit')).toEqual([0, null])
    await expect(page.getByText(RECORDED_ANSWER).first()).toBeVisible()
  })

  const exited = once(app.process(), 'exit')
  await app.close()
  expect(await exited).toEqual([0, null])
})
