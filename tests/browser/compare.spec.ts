import { serializeRecording } from '../../shared/formats/recording.ts'
import { answer } from '../support/raw-agent.ts'
import { finished, message, recordingOf, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { openTurns, partsOf, sendTo } from './timeline-page.ts'

const unclosed = sse(message('a1', 'It was refunded.').slice(0, -1), finished)

async function openCompare(page, name = 'Compare') {
  await page.getByRole('button', { name }).click()
  const dialog = page.getByRole('dialog', { name: 'Compare runs' })
  return { dialog, region: (name) => dialog.getByRole('region', { name, exact: true }) }
}

test('after a resend, the two runs show together and lead to their frames', async ({
  page,
  app,
  rawAgent,
}) => {
  const mended = sse({ type: 'RUN_STARTED' }, answer('It was not refunded.'))
  const agent = await rawAgent(({ index }) => (index === 0 ? unclosed : mended))
  const { state, selectedRow, button } = await sendTo(page, app, { url: agent.url }, 'Refund it')
  await expect(state).toHaveText('completed')
  await page.getByRole('button', { name: 'Resend', exact: true }).click()
  await page.getByRole('menuitem', { name: 'As a new run' }).click()
  await expect(page.getByRole('button', { name: 'Compare' })).toContainText(/1 gone.*1 new/)

  const { dialog, region } = await openCompare(page, 'What changed')
  await expect(region('Gone')).toContainText('unclosed-block')
  await expect(region('New')).toContainText('run-started-sent')
  await expect(region('Answer').getByRole('insertion')).toHaveText(['not '])
  await expect(region('Frames')).toContainText('0 gone, 2 new')
  await region('Gone').getByRole('button', { name: 'unclosed-block' }).click()
  await expect(dialog).toBeHidden()
  await expect(button(/^Turn 1/)).toBeVisible()
  await expect(selectedRow).toContainText('RUN_FINISHED')
})

test('a thread is compared with its earlier run, turn by turn', async ({ page, app }) => {
  const again = { request: { text: 'Refund it' } }
  const extra = { request: { text: 'Wait' }, body: answer('Yes?') }
  const earlier = recordingOf(answer('Hi'), extra, { ...again, body: unclosed, at: 900 })
  const dayBefore = serializeRecording(earlier).replaceAll('2026-01-01', '2025-12-31')
  await app.api('POST', '/api/threads/import', dayBefore)
  await openTurns(page, app, answer('Hi'), { ...again, body: answer('It was refunded.'), at: 300 })
  await expect(partsOf(page).state).toHaveText('completed')

  const { dialog, region } = await openCompare(page)
  await expect(region('Gone')).toContainText('unclosed-block')
  await expect(region('Answer')).toContainText('the same')
  await expect(dialog.getByRole('row', { name: /first text/ })).toContainText(
    /900 ms.*300 ms.*−600 ms/,
  )
  await dialog.getByRole('button', { name: 'Turn 2 only before' }).click()
  await expect(dialog).toContainText('Only one run has this turn')
  await dialog.getByRole('button', { name: 'Turn 1', exact: true }).click()
  await expect(region('Gone')).toContainText('None')
  await expect(region('Frames')).toContainText('the same types in the same order')
})

test('with one run only, it says how to get another', async ({ page, app }) => {
  await openTurns(page, app, answer('Hi'))
  await expect((await openCompare(page)).dialog).toContainText('There is no other run yet')
})
