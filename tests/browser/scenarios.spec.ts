import { readFileSync, writeFileSync } from 'node:fs'
import { answer } from '../support/raw-agent.ts'
import { sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { scenarioParts } from './scenario-page.ts'
import { connect, expectAccessible, windowOf } from './window-page.ts'

const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })

test('the six demos pass in the window, and again', async ({ app, page }) => {
  const { run, bar, status } = scenarioParts(page)
  const demos = (await app.api('GET', '/api/scenarios')).filter(({ id }) => id.startsWith('tour-'))
  expect(demos).toHaveLength(6)
  for (const { name } of demos) {
    await run(name)
    await expect(status).toContainText('Passed')
    await bar.getByRole('button', { name: 'Run again' }).click()
    await expect(bar.getByRole('button', { name: 'Compare with the previous run' })).toBeVisible()
    await expect(status).toContainText('Passed')
  }
})

test("a demo neither changes the user's organisation file nor is changed by it", async ({
  app,
  page,
}) => {
  const { run, status } = scenarioParts(page)
  const { agents } = await app.api('GET', '/api/state')
  const path = agents.find(({ id }) => id === 'sample').builtIn.organisationPath
  const edited = readFileSync(path, 'utf8').replaceAll('refunds, ', '')
  writeFileSync(path, edited)
  for (const name of ['A right removed between two turns', 'An approved refund is paid']) {
    await run(name)
    await expect(status).toContainText('Passed')
  }
  expect(readFileSync(path, 'utf8')).toBe(edited)
})

test('a presenter can leave a scenario, and answer its pause by hand', async ({ app: _, page }) => {
  const { run, bar, status, chat } = scenarioParts(page)
  await run('A rejected refund is not paid', { how: 'Step by step' })
  await expect(status).toHaveText('Paused before step 2 of 2')
  await bar.getByRole('button', { name: 'Cancel' }).click()
  await chat.getByRole('button', { name: 'Approve' }).click()
  await expect(chat).toContainText('Order 1042 is refunded')
})

test('step by step, each step waits for the presenter with the chat in view', async ({
  app: _,
  page,
}) => {
  const { run, bar, status, chat } = scenarioParts(page)
  await run('Two questions, with a restart between', { how: 'Step by step' })
  await expect(status).toHaveText('Paused before step 2 of 4')
  await expect(chat).toContainText('Arrange a return')
  await expect(page.getByRole('region', { name: 'Timeline' })).toBeVisible()
  for (const step of [3, 4]) {
    await page.keyboard.press('Enter')
    await expect(status).toHaveText(`Paused before step ${step} of 4`)
  }
  await expect(chat).not.toContainText('is arranged')
  await bar.getByRole('button', { name: 'Run to the end' }).click()
  await expect(status).toHaveText('Passed: 4 steps')
  await expect(chat).toContainText('A return of order 1042 is arranged')
})

test('a file is opened with its attachment, edited, kept, run and cancelled', async ({
  app,
  page,
  rawAgent,
}) => {
  const downloads = []
  const agent = await rawAgent(async ({ body }) => {
    for (const { url } of body.attachments) downloads.push(await (await fetch(url)).text())
    return body.input === 'Hang' ? undefined : answer('Read it')
  })
  await app.addAgent({ name: 'Mine', url: agent.url, debugging: true })
  const { run, choose, dialog, bar, status } = scenarioParts(page)
  await choose('Common faults')
  const picker = dialog.getByLabel('Scenario files')
  const text = 'version: 1\r\nsteps:\r\n  - send: 1042\r\n    attach: [{ file: data/a.txt }]\r\n'

  await picker.setInputFiles([
    file('typo.yaml', text.replace('attach', 'atach')),
    file('good.yaml', 'version: 1\nsteps: [{ send: Hi }]'),
  ])
  await expect(dialog.getByRole('heading', { name: 'good' })).toBeVisible()
  await expect(dialog.getByRole('status')).toContainText('This file has version: 1')
  await expect(dialog.getByRole('alert')).toContainText(
    'typo.yaml:4:5: Unknown key atach. Did you mean attach?',
  )
  await picker.setInputFiles(file('請求.yaml', text))
  await expect(dialog.getByRole('alert')).toContainText('Select that file along with the scenario')
  await picker.setInputFiles([file('請求.yaml', text), file('a.txt', 'Hóa đơn')])
  await expect(dialog.getByRole('heading', { name: '請求' })).toBeVisible()

  const editor = dialog.getByLabel('The scenario as YAML')
  await editor.fill(`${await editor.inputValue()}  - send: Hang\n  - send: Never\n`)
  await dialog.getByRole('button', { name: 'Save changes' }).click()
  await expect(dialog.getByLabel('Run against')).toBeVisible()
  await app.restart()

  await run('請求', { agent: 'Mine' })
  await expect.poll(() => agent.runs.length).toBe(2)
  await expect(status).toHaveText('Running step 2 of 3')
  await bar.getByRole('button', { name: 'Cancel' }).click()
  await expect(status).toHaveText('Cancelled at step 2 of 3')
  await agent.runs[1].closed
  expect([agent.runs.map(({ body }) => body.input), downloads]).toEqual([
    ['1042', 'Hang'],
    ['Hóa đơn'],
  ])

  await choose('請求')
  await dialog.getByRole('button', { name: 'Delete' }).click()
  await dialog.getByRole('button', { name: 'Delete permanently' }).click()
  await expect(dialog.getByRole('button', { name: '請求' })).toHaveCount(0)
})

test("the card's own button counts as the step, also against a private copy of the agent", async ({
  app: _,
  page,
}) => {
  const { run, dialog, bar, status, chat } = scenarioParts(page)
  const ui = windowOf(page)
  await ui.button('Scenarios').click()
  await ui.button('New', dialog).click()
  await expect(dialog.getByRole('heading', { name: 'New scenario' })).toBeVisible()
  await dialog.getByLabel('The scenario as YAML').fill(`version: 2
name: By hand
steps:
  - organisation: { at: users.ken.applications, add: refunds }
  - { send: Refund order 1042, user: Ken }
  - { decide: approve, expect: { tools: { executed: refund_order } } }
  - send: Refund order 1043
  - decide: approve`)
  await ui.button('Save changes').click()
  await run('By hand', { how: 'Step by step' })
  await ui.button('Next step', bar).click()
  await ui.button('Approve', chat).click()
  await expect(status).toHaveText('Paused before step 4 of 5')
  await ui.button('Next step', bar).click()
  await ui.button('Reject', chat).click()
  await expect(status).toHaveText('Failed: 1 of 5 steps')
  await expect(bar).toContainText('Step 5 The card was rejected in the chat')
})

test('a duplicate has line numbers, and keeps unsaved text until it is saved', async ({
  app: _,
  page,
}) => {
  const { choose, dialog } = scenarioParts(page)
  const ui = windowOf(page)
  const editor = dialog.getByLabel('The scenario as YAML')
  await choose('Common faults')
  const original = await editor.inputValue()
  await ui.button('Duplicate').click()
  const copy = original.replace('name: Common faults', 'name: "Common faults (copy)"')
  await expect(editor).toHaveValue(copy)
  const edited = `${copy}  - sned: ${'a long line '.repeat(30)}`
  await editor.fill(edited)

  await choose('An approved refund is paid')
  await expect(dialog.getByRole('navigation')).toContainText('unsaved')
  await page.keyboard.press('Escape')
  await page.reload()
  await ui.button('Scenarios').click()
  await expect(editor).toHaveValue(edited)
  await ui.button('Save changes').click()
  const line = await dialog.locator('[data-line]', { hasText: 'sned' }).getAttribute('data-line')
  await expect(dialog.getByRole('alert')).toContainText(`scenario.yaml:${line}:5`)
  expect(await editor.evaluate((area) => area.scrollHeight - area.clientHeight)).toBe(0)
  await expectAccessible(page)
  await editor.fill(edited.replace('sned', 'send'))
  await ui.button('Save changes').click()
  await expect(dialog.getByRole('navigation')).not.toContainText('unsaved')
})

test('Save as scenario asks what to expect of a failed turn', async ({ app, page, rawAgent }) => {
  const agent = await rawAgent(() => sse({ type: 'RUN_ERROR', message: 'No.' }))
  const ui = await connect(page, app, { url: agent.url })
  for (const number of [1, 2]) {
    await ui.say(`Try ${number}`)
    await ui.ended(number, 'failed')
  }
  await ui.button('Scenarios').click()
  await ui.button('Save as scenario').click()
  await page.getByLabel('Turn 2, “Try 2”, failed').selectOption('as-recorded')
  await ui.button('Save').click()
  await expect(page.getByLabel('The scenario as YAML')).toHaveValue(
    /Try 1.*outcome: \[ completed, interrupted \].*Try 2.*outcome: failed/s,
  )
})
