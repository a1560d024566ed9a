import { STARTERS, startStarter } from '../agents/starters.ts'
import { expect, test } from './fixtures.ts'
import { partsOf } from './timeline-page.ts'
import { windowOf } from './window-page.ts'

for (const starter of STARTERS) {
  test(`a developer connects the ${starter.name} starter, then approves, stops and expires a link`, async ({
    page,
    app: _app,
  }) => {
    const agent = await startStarter(starter, {
      AGENT_TOKEN: 'open-sesame',
    })
    const ui = windowOf(page)
    const timeline = partsOf(page)
    const saw = (line) =>
      expect.poll(() => agent.log.join('\n'), { timeout: 20_000 }).toContain(line)
    try {
      await test.step('a missing header is named, and adding it makes the agent healthy', async () => {
        await ui.button('Add an agent').click()
        await ui.dialog.getByLabel('Name', { exact: true }).fill('Starter')
        await ui.dialog.getByLabel('URL').fill(`${agent.url}/runs`)
        await ui.button(`Use ${agent.url}`).click()
        await ui.button('Add agent').click()
        await expect(ui.banners).toContainText('401')
        await ui.button('Edit connection').click()
        await ui.button('Add a header').click()
        await page.keyboard.type('Authorization')
        await ui.dialog.getByLabel('Header 1 value').fill('Bearer open-sesame')
        await ui.button('Save').click()
        await expect(ui.agentPicker).toContainText('healthy')
      })

      await test.step('the chat, the waterfall and the inspector show a turn', async () => {
        await ui.say('call lookup_order {"order":1042}')
        await ui.ended(1, 'completed')
        await expect(ui.turn(1)).toContainText('delivered')
        await expect(timeline.state).toContainText('completed')
        await expect(timeline.panel).toContainText('No findings')
        await timeline.spans.filter({ hasText: 'lookup_order' }).click()
        await timeline.tab('Frame').click()
        await expect(timeline.panel).toContainText('TOOL_CALL_START')
      })

      await test.step('Approve resumes', async () => {
        await ui.say('call refund_order {"order":1042}')
        await expect(ui.card('Approval')).toContainText('refund_order')
        await ui.button('Approve').click()
        await ui.ended(3, 'completed')
        await saw('refunded: 1042')
      })

      await test.step('Stop closes the socket', async () => {
        await ui.say('Write a long report')
        await expect(timeline.state).toContainText('streaming')
        await ui.button('Stop').click()
        await ui.ended(4, 'stopped')
        await saw('disconnect')
      })

      await test.step('a valid link is served and an expired one is refused', async () => {
        const attach = (name) =>
          ui.chat
            .getByLabel('Files to attach')
            .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(`Inside ${name}`) })
        await attach('fresh.txt')
        await ui.say('Summarise this')
        await expect(ui.turn(5)).toContainText('Inside fresh.txt')
        await attach('stale.txt')
        await ui.chat.getByLabel('Link of stale.txt').selectOption('expired')
        await ui.say('Summarise this')
        await ui.ended(6, 'completed')
        await expect(timeline.rows.filter({ hasText: 'download 403' })).toBeVisible()
        await saw('download: 403')
      })

      await test.step('a limit that the agent breaks is marked, with its fix', async () => {
        await ui.button('Agent settings').click()
        await ui.dialog.getByRole('tab', { name: 'Limits and ids' }).click()
        await ui.dialog.getByLabel('Whole run').fill('300ms')
        await ui.button('Save').click()
        await ui.say('Write a long report')
        await ui.ended(7, 'failed')
        await timeline.tab('Findings').click()
        await expect(timeline.panel).toContainText(/run-timeout.*Fix/s)
        await expect(timeline.rows.getByRole('img', { name: 'error' })).toBeVisible()
      })
    } finally {
      await agent.close()
    }
  })
}
