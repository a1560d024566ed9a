import { answer } from '../support/raw-agent.ts'
import { makeCertificates, startMutualAgent } from '../support/tls.ts'
import { interrupted, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { connect, expectAccessible } from './window-page.ts'

test('mutual TLS and a body patch are set up in the window', async ({ page, app }) => {
  const certificates = await makeCertificates()
  const { ca, client, stranger } = certificates
  const agent = await startMutualAgent(certificates)
  try {
    const ui = await connect(page, app, { url: agent.url })
    const tab = (name) => ui.dialog.getByRole('tab', { name }).click()
    async function upload(label, text) {
      const file = { name: 'file.pem', mimeType: 'text/plain', buffer: Buffer.from(text) }
      await ui.dialog.getByLabel(`${label} file`).setInputFiles(file)
      await expect(ui.button(`Remove: ${label}`)).toBeVisible()
    }
    await ui.button('Agent settings').click()
    await tab('Body')
    await ui.dialog.getByLabel('Merge patch').fill('{"tenant": 918273645500000042}')
    await ui.button('Save').click()
    await expect(ui.dialog).toContainText('would become 918273645500000000')
    await ui.dialog.getByLabel('Merge patch').fill('{"tenant": "918273645500000042"}')
    await tab('TLS and proxy')
    await upload('Certificate authority', ca)
    await upload('Client certificate', client.cert)
    await upload('Client key', stranger.key)
    await ui.button('Save').click()
    await expect(ui.dialog).toContainText('The client key does not belong to the certificate')
    await ui.button('Remove: Client key').click()
    await upload('Client key', client.key)
    await ui.button('Save').click()
    await expect(ui.agentPicker).toContainText('healthy')
    await ui.say('Hello')
    await expect(ui.turn(1)).toContainText('Hello, platform')
    expect(JSON.parse(agent.calls.at(-1).body).tenant).toBe('918273645500000042')

    await ui.button('Agent settings').click()
    await tab('TLS and proxy')
    await expect(ui.dialog).toContainText('CN=platform, valid until')
    await expectAccessible(page)
  } finally {
    agent.close()
  }
})

test('a pause takes raw JSON, and a request is edited and sent again', async ({
  page,
  app,
  rawAgent,
}) => {
  const approval = sse(interrupted({ id: 'i', type: 'approval', message: 'Pay?' }))
  const agent = await rawAgent(({ index }) => (index === 0 ? approval : answer('Done')))
  const ui = await connect(page, app, { url: agent.url })
  await ui.say('Pay')
  await expect(ui.button('Raw JSON…')).toBeEnabled()
  await ui.button('Raw JSON…').click()
  await ui.dialog.getByLabel('JSON value').fill('{limit: 5}')
  await ui.button('Send', ui.dialog).click()
  await expect(ui.dialog).toContainText('The answer is not valid JSON')
  await ui.dialog.getByLabel('JSON value').fill('{"limit": 5}')
  await ui.button('Send', ui.dialog).click()
  await ui.ended(2, 'completed')
  expect(agent.runs[1].body.resume.value).toEqual({ limit: 5 })
  await expect(ui.card('Approval')).toContainText('Answered by User with {"limit":5}')

  await page.getByRole('tab', { name: 'Request' }).click()
  await ui.button('Edit and resend').click()
  const editor = ui.dialog.getByLabel('Request body')
  const edited = { ...JSON.parse(await editor.inputValue()), input: '支払う', resume: undefined }
  await editor.fill(JSON.stringify(edited))
  await page.keyboard.press('Escape')
  await ui.button('Edit and resend').click()
  await ui.button('Send', ui.dialog).click()
  await ui.ended(3, 'completed')
  await expect(ui.turn(3)).toContainText('支払う')
  expect(agent.runs[2].body).toEqual({ ...edited, runId: expect.not.stringMatching(edited.runId) })
})
