import { answer, deadUrl, HEALTHY, startRawAgent } from '../support/raw-agent.ts'
import { call, interrupted, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { connect, expectAccessible } from './window-page.ts'

test('an agent that is down says what to do, and is refused until Test again', async ({
  page,
  app,
}) => {
  const url = await deadUrl()
  const ui = await connect(page, app, { url })
  await expect(ui.chat).toContainText('Production would refuse this address: it is not https')
  for (const turn of [1, 2, 3]) {
    await ui.say('Hello')
    await expect(ui.turn(turn)).toContainText(/refused.*Start the agent/s)
  }
  await expect(ui.banners).toContainText('is unavailable, so turns are refused')

  const health = { ...HEALTHY, status: 'degraded' }
  const agent = await startRawAgent(undefined, { port: Number(new URL(url).port), health })
  try {
    await ui.say('Hello')
    await ui.ended(4, 'failed')
    expect(agent.runs).toEqual([])
    await ui.button('Test again').click()
    await expect(ui.banners).toContainText('is degraded; turns are still sent')
    await ui.say('Hello')
    await ui.ended(5, 'completed')
    health.status = 'ok'
    await ui.button('Test again').click()
    await expect(ui.agentPicker).toContainText('healthy')
    await expect(ui.button('Test again')).toBeHidden()
  } finally {
    await agent.close()
  }
})

test("an agent's settings reach the wire, and a mistake is shown at its field", async ({
  page,
  app,
  rawAgent,
}) => {
  const approval = sse(
    { type: 'RUN_STARTED' },
    call('t1', 'pay', '{}'),
    interrupted({ id: 'i', type: 'approval', message: 'Pay?' }),
  )
  const agent = await rawAgent(({ body }) => (body.resume ? answer('Paid') : approval))
  const ui = await connect(page, app, { url: agent.url, headers: { 'X-Key': 'kept-secret' } })
  const tab = (name) => ui.dialog.getByRole('tab', { name }).click()
  const fill = (label, text) => ui.dialog.getByLabel(label, { exact: true }).fill(text)
  await ui.button('Agent settings').click()
  await expect(ui.dialog.getByLabel('Header 1 value')).toHaveValue('')
  await ui.button('Add a header').click()
  await fill('Header 2 name', ' X-Tenant ')
  await fill('Header 2 value', 'north')
  await expectAccessible(page)
  await tab('Limits and ids')
  await fill('First frame', '25')
  await fill('agentId', '77')
  await fill('approved', 'yes')
  await tab('Users')
  await fill('User 1 id', '99')
  await tab('Rules')
  await ui.dialog.getByLabel('Severity of run-started-sent').selectOption('warning')
  await ui.button('Save').click()
  await expect(ui.dialog).toContainText('"25" is not a valid duration')
  await fill('First frame', '25s')
  await ui.button('Save').click()

  await ui.say('Pay')
  await ui.button('Approve').click()
  await ui.ended(2, 'completed')
  await expect(ui.turn(1).getByRole('img', { name: '1 warning' })).toBeVisible()
  expect(agent.runs[1].headers).toMatchObject({ 'x-key': 'kept-secret', 'x-tenant': 'north' })
  expect(agent.runs[1].body).toMatchObject({
    agentId: '77',
    userId: '99',
    resume: { decision: 'yes' },
  })

  await ui.button('Agent settings').click()
  await ui.dialog.getByRole('switch', { name: 'Production mode' }).click()
  await ui.button('Save').click()
  await expect(ui.banners).toContainText(/unavailable.*https/s)
  await ui.button('Agent settings').click()
  await ui.button('Delete agent…').click()
  await ui.button('Delete').click()
  await expect(ui.chat).toContainText('is not among yours')
})

test('Debugging suspends a limit that would fail the turn', async ({ page, app, rawAgent }) => {
  const agent = await rawAgent((run) => void run.write(': at a breakpoint\n\n'))
  const ui = await connect(page, app, { url: agent.url, limits: { 'first-frame': 1 } })
  await ui.say('Too slow')
  await ui.ended(1, 'failed')
  await ui.button('Debugging').click()
  await expect(ui.button('Debugging')).toHaveAttribute('aria-pressed', 'true')
  await ui.say('Take your time')
  await expect(page.getByRole('treeitem').filter({ hasText: 'at a breakpoint' })).toBeVisible()
  await expect.poll(() => agent.runs.at(-1)?.body.input).toBe('Take your time')
  agent.runs.at(-1).end(answer('Here'))
  await ui.ended(2, 'completed')
})

test('the wrong profile is switched in one click, from a turn or from the health test', async ({
  page,
  app,
  rawAgent,
}) => {
  const agent = await rawAgent(
    ({ path, response, body: { threadId, runId } }) => {
      if (path !== '/agent') return void response.writeHead(404).end()
      return sse(['RUN_STARTED', 'RUN_FINISHED'].map((type) => ({ type, threadId, runId })))
    },
    { health: (response) => response.writeHead(404).end() },
  )
  const ui = await connect(page, app, { url: `${agent.url}/agent` })
  const switchProfile = ui.banners.getByRole('button', { name: /^Switch to AG-UI/ })
  await ui.say('Hello')
  await switchProfile.click()
  await expect(switchProfile).toBeHidden()
  await ui.say('Hello')
  await ui.ended(2, 'completed')

  await connect(page, app, { name: 'Second', url: `${agent.url}/agent` })
  await ui.choose(ui.agentPicker, 'Test health')
  await switchProfile.click()
  await expect(switchProfile).toBeHidden()
  await ui.say('Hello')
  await ui.ended(1, 'completed')
})

test('https links come with the lines that trust their certificate', async ({
  page,
  app,
  rawAgent,
}) => {
  const agent = await rawAgent()
  const ui = await connect(page, app, { url: agent.url })
  await ui.button('Preferences').click()
  await ui.dialog.getByLabel('Link host').fill('localhost')
  await ui.dialog.getByRole('switch', { name: 'Serve links over https' }).click()
  await ui.button('Save and make a certificate').click()
  await expect(ui.dialog).toContainText(`NODE_EXTRA_CA_CERTS='${app.home}`)
  await expect(ui.dialog).toContainText('SSL_CERT_FILE=')
  await expectAccessible(page)
  await ui.button('Close').click()
  await ui.chat
    .getByLabel('Files to attach')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') })
  await ui.say('Read it')
  await ui.ended(1, 'completed')
  expect(agent.runs[0].body.attachments[0].url).toMatch(/^https:\/\/localhost:/)
})
