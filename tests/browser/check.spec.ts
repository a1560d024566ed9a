import { readFileSync } from 'node:fs'
import { memoryAgent } from '../support/memory-agent.ts'
import { answer, deadUrl } from '../support/raw-agent.ts'
import { expect, test } from './fixtures.ts'
import { connect } from './window-page.ts'

async function openCheck(app, page, agent) {
  const { id } = await app.addAgent({ name: 'Mine', url: agent.url })
  const thread = await app.api('POST', '/api/threads', { agentId: id })
  await app.api('PATCH', `/api/threads/${thread.id}`, { title: 'With my agent' })
  await page.getByRole('navigation', { name: 'Threads' }).getByText('With my agent').click()
  await page.getByRole('button', { name: 'Check agent' }).click()
  const dialog = page.getByRole('dialog', { name: 'Check Mine' })
  return {
    dialog,
    press: (name) => dialog.getByRole('button', { name, exact: true }).click(),
    row: (name) => dialog.getByRole('listitem', { name, exact: true }),
  }
}

test('the check names the fault with its evidence, fix and turns, and exports', async ({
  app,
  page,
  rawAgent,
}) => {
  const agent = await rawAgent(memoryAgent({ key: ({ threadId }) => threadId.split(':')[0] }))
  const { dialog, press, row } = await openCheck(app, page, agent)
  await expect(dialog).toContainText('The check sends up to 22 turns')
  await dialog.getByLabel('Give the word').fill('覚えて')
  await expect(dialog.getByRole('button', { name: 'Start the check' })).toBeDisabled()
  await dialog.getByLabel('Give the word').fill('覚えて word: {word}')
  await press('Start the check')

  await expect(dialog.getByRole('status')).toContainText(
    'Not ready: 10 passed, 1 failed, 12 untested',
  )
  expect(agent.runs).toHaveLength(21)
  expect(agent.runs[1].body.input).toMatch(/^覚えて/)
  await expect(row('fork-isolation')).toContainText(/fail.*knows the word.*Fix.*a separate thread/)
  await expect(row('auth')).toContainText('By hand Make sure that headers')

  const exported = async (name) => {
    const [download] = await Promise.all([page.waitForEvent('download'), press(name)])
    return readFileSync(await download.path(), 'utf8')
  }
  expect(JSON.parse(await exported('JSON')).checks).toHaveLength(23)
  expect(await exported('JUnit')).toMatch(/name="fork-isolation" time="[\d.]+"><failure/)
  expect(await exported('HTML report')).toContain('Onboarding check of Mine')

  await press('Show turn 2 of fork-isolation')
  await expect(page.getByRole('log', { name: 'Messages' })).toContainText('You told me')
  await expect(page.getByRole('log', { name: 'Messages' })).not.toContainText('覚えて')
  const threads = page.getByRole('navigation', { name: 'Threads' })
  await expect(threads.getByText('Check: ')).toHaveText(['Check: context'])
  await threads.getByRole('button', { name: "List the check's threads" }).click()
  await expect(threads.getByText('Check: ')).toHaveCount(11)
  await threads.getByRole('button', { name: "Delete the check's threads" }).click()
  await page.getByRole('button', { name: 'Delete', exact: true }).click()
  await expect(threads.getByRole('listitem')).toHaveText([/With my agent/])
  await page.getByRole('button', { name: 'Check agent' }).click()
  await row('unicode').getByRole('button', { name: 'Choose a model' }).click()
  await expect(page.getByRole('tab', { name: 'Model', selected: true })).toBeVisible()
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'Check agent' }).click()
  await row('tool-call').getByRole('button', { name: 'Set the tool prompt' }).click()
  await expect(dialog.getByLabel('Run a harmless tool')).toBeFocused()
  await expect(dialog.getByLabel('Give the word')).toHaveValue('覚えて word: {word}')
  await dialog.getByLabel('Ask for an approval').fill('Refund it')
  await expect(dialog).toContainText('up to 27 turns. It never approves')
  await dialog.getByRole('switch', { name: 'Allow one approval' }).click()
  await expect(dialog).toContainText('up to 31 turns. It approves')
  await press('Start the check')
  await expect(row('approve-once')).toContainText('did not ask for approval')
})

test('it waits for a restart, shows its progress, and can be cancelled', async ({
  app,
  page,
  rawAgent,
}) => {
  const agent = await rawAgent((run) =>
    run.index < 2 ? answer('OK') : void run.write({ type: 'STEP_STARTED', stepName: 'a' }),
  )
  const { dialog, press, row } = await openCheck(app, page, agent)
  await dialog.getByRole('switch', { name: 'Wait while I restart the agent' }).click()
  await press('Start the check')
  await expect(dialog).toContainText('Restart it now')
  await expect(dialog).toContainText('Turn 2 of up to 22')
  await expect(row('endpoints')).toContainText('pass')
  expect(agent.runs).toHaveLength(2)
  await press('I have restarted it')
  await expect.poll(() => agent.runs.length).toBe(3)
  await press('Cancel the check')
  await expect(dialog.getByRole('status')).toContainText(
    'Cancelled: 1 passed, 0 failed, 22 untested',
  )
  await agent.runs[2].closed
})

test('each agent keeps its own result', async ({ app, page, rawAgent }) => {
  const { dialog, press } = await openCheck(app, page, await rawAgent(() => 'No frame'))
  await press('Start the check')
  await expect(dialog.getByRole('status')).toContainText('Not ready')
  await press('Close')

  const ui = await connect(page, app, { name: 'Second', url: await deadUrl() })
  await page.getByRole('button', { name: 'Check agent' }).click()
  await ui.button('Start the check').click()
  await expect(ui.dialog.getByRole('status')).toContainText('Not ready')
  await ui.button('Close', ui.dialog).click()

  await ui.choose(ui.agentPicker, 'Mine')
  await page.getByRole('button', { name: 'Check agent' }).click()
  const download = page.waitForEvent('download')
  await press('Markdown')
  expect(readFileSync(await (await download).path(), 'utf8')).toMatch(
    /^## Onboarding check of Mine/,
  )
})
