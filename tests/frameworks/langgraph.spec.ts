import { expect, test } from '../browser/fixtures.ts'
import { windowOf } from '../browser/window-page.ts'
import { startAgent } from './start-agent.ts'

let agent = null
test.beforeAll(async () => {
  agent = await startAgent('langgraph')
})
test.afterAll(() => agent?.close())

test('a refund on LangGraph is approved on its card', async ({ page, app }) => {
  await app.addAgent({ name: 'LangGraph', url: agent.url, profile: 'ag-ui' })
  const { chat, say, button, card, ended, choose, agentPicker } = windowOf(page)
  await choose(agentPicker, 'LangGraph')
  await expect(agentPicker).toContainText('LangGraph')
  await say('call refund {"order":1042}')
  await expect(card('Approval')).toContainText(/refund.*1042/s)
  await expect(card('Approval')).toContainText(/LangChain.*forwardedProps\.command\.resume/)
  expect(agent.runs('refund', 1042)).toBe(0)

  await button('Approve').click()
  await ended(2, 'completed')
  await expect(chat).toContainText('The tool returned "Order 1042 is refunded.".')
  expect(agent.runs('refund', 1042)).toBe(1)
})
