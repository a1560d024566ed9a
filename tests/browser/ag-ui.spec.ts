import axe from 'axe-core'
import { run } from '../support/ag-ui.ts'
import { message, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { partsOf, sendTo } from './timeline-page.ts'

async function say(page, text) {
  const box = page.getByRole('textbox', { name: 'Message' })
  await expect(page.getByRole('button', { name: 'Stop', exact: true })).toBeHidden()
  await box.fill(text)
  await box.press('Enter')
}

async function chooseBuiltIn(page) {
  await page.getByRole('button', { name: /^Agent: / }).click()
  await page.getByRole('menu').getByText('AG-UI agent').click()
  return partsOf(page)
}

test('several interrupts, an expired one and a frontend tool are answered on cards', async ({
  page,
  app: _,
}) => {
  const { chat } = await chooseBuiltIn(page)
  const card = (name) => chat.getByRole('group', { name, exact: true }).last()
  await say(page, 'Ship order 1042')
  await expect(card('Approval')).toContainText(/book_courier.*in Shop/)
  await card('Approval').getByRole('button', { name: 'Approve' }).click()
  await card('Speed').getByRole('button', { name: 'express' }).click()
  await card('Number of parcels').getByRole('button', { name: 'Answer' }).click()
  await card('Note for the driver').getByRole('button', { name: 'Leave out' }).click()
  await expect(chat).toContainText('The courier is booked. Delivery: speed express, parcels 1.')

  await say(page, 'Hold the last tent for 0 seconds')
  await expect(card('Approval').getByRole('button')).toContainText(['Abandon'])
  await say(page, 'Where is the nearest shop?')
  await expect(card('Approval')).toContainText('Abandoned')
  await card('Frontend tool').getByRole('textbox').fill('札幌')
  await card('Frontend tool').getByRole('button', { name: 'Answer', exact: true }).click()
  await expect(chat).toContainText('The nearest shop is the one in 札幌.')
})

test('subagents and a snapshot show in the chat, and Porting leads to the frames', async ({
  page,
  app: _,
}) => {
  const { chat, state, spans, tab, panel, selectedRow } = await chooseBuiltIn(page)
  await say(page, 'When does the parcel arrive?')
  await expect(chat).toContainText('on Tuesday')
  await expect(chat).not.toContainText('on Monday')
  await say(page, 'Compare the carriers')
  await expect(chat).toContainText(/The quote is 18 USD.*Air freight.*failed.*Road freight costs/)
  await expect(state).toHaveText('completed')
  await expect(spans.filter({ hasText: 'Air freight' })).toHaveCount(1)
  await expect(panel).toContainText('No findings')

  await tab('Porting').click()
  await expect(panel).toContainText(/run-started-sent.*SUBAGENT_STARTED.*input.*\/health/)
  await panel.getByRole('button', { name: 'frame-ignored' }).click()
  await expect(selectedRow).toContainText('SUBAGENT_STARTED')
  await page.evaluate(axe.source)
  expect(await page.evaluate('axe.run(".porting").then(({ violations }) => violations)')).toEqual(
    [],
  )
})

test('a 404 on /runs offers the switch, after which the same thread goes on', async ({
  page,
  app,
  rawAgent,
}) => {
  const agent = await rawAgent(({ path, response }) =>
    path === '/agent'
      ? sse(run(message('a1', 'Now we talk.')))
      : void response.writeHead(404).end(),
  )
  const { chat, panel, tab } = await sendTo(page, app, { url: `${agent.url}/agent` }, 'Hello')
  await expect(panel).toContainText(/http-status.*wrong-profile/)
  await expect(tab('Porting')).toBeHidden()
  await page.getByRole('button', { name: 'Switch to AG-UI' }).click()
  await expect(page.getByText(/Turns now go to/)).toBeVisible()
  await say(page, 'Hello again')
  await expect(chat).toContainText('Now we talk.')
  expect(agent.runs[1].body.messages).toMatchObject([{ role: 'user', content: 'Hello again' }])
})
