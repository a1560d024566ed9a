import { pathToFileURL } from 'node:url'
import { answer } from '../support/raw-agent.ts'
import { finished, message, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { scenarioParts } from './scenario-page.ts'

const FAULTS = ['run-started-sent', 'unclosed-block']

async function findingsIn(page) {
  const timeline = page.getByRole('region', { name: 'Timeline' })
  await timeline.getByRole('tab', { name: 'Findings' }).click()
  const panel = timeline.getByRole('tabpanel')
  for (const rule of FAULTS) await expect(panel).toContainText(rule)
  return panel.innerText()
}

test('a faulty session becomes a report that opens offline, and a scenario that proves the fix', async ({
  app,
  page,
  browser,
  rawAgent,
}, testInfo) => {
  let fixed = false
  const agent = await rawAgent(() =>
    fixed
      ? answer('Order 1042 is paid.')
      : sse({ type: 'RUN_STARTED' }, message('a1', 'Order 1042 is').slice(0, 2), finished),
  )
  const { id } = await app.addAgent({ name: 'Refund bot', url: agent.url })
  const thread = await app.api('POST', '/api/threads', { agentId: id })
  await app.api('PATCH', `/api/threads/${thread.id}`, { title: 'Cut short' })
  await page.getByRole('navigation', { name: 'Threads' }).getByText('Cut short').click()
  await expect(page).toHaveTitle(/Cut short/)
  await page.getByRole('textbox', { name: 'Message' }).fill('Is order 1042 paid?')
  await page.keyboard.press('Enter')
  const findings = await findingsIn(page)

  await page.getByRole('button', { name: 'Export' }).click()
  const save = page.getByRole('button', { name: 'Save report' })
  await expect(save).toBeEnabled()
  const [download] = await Promise.all([page.waitForEvent('download'), save.click()])
  await download.saveAs(testInfo.outputPath('report.html'))

  const offline = await browser.newContext({ offline: true })
  const report = await offline.newPage()
  const requests = []
  report.on('request', (request) => /^https?:/.test(request.url()) && requests.push(request.url()))
  await report.goto(pathToFileURL(testInfo.outputPath('report.html')).href)
  await expect(report.getByRole('log', { name: 'Messages' })).toContainText('Is order 1042 paid?')
  expect(await findingsIn(report)).toBe(findings)
  expect(requests).toEqual([])
  await offline.close()

  const { dialog, run, bar, status } = scenarioParts(page)
  await page.getByRole('button', { name: 'Scenarios', exact: true }).click()
  await dialog.getByRole('button', { name: 'Save as scenario' }).click()
  await run('Cut short')
  await expect(status).toHaveText('Failed: 1 of 1 step')
  for (const rule of FAULTS)
    await expect(bar.getByRole('list', { name: 'Failures' })).toContainText(rule)

  fixed = true
  await bar.getByRole('button', { name: 'Run again' }).click()
  await expect(status).toHaveText('Passed: 1 step')
  await bar.getByRole('button', { name: 'Compare with the previous run' }).click()
  await expect(page.getByRole('dialog', { name: 'Compare' })).toContainText(
    /gone.*unclosed-block/is,
  )
})
