import { fileURLToPath } from 'node:url'
import { HttpAgent } from '@ag-ui/client'
import { expect, test } from '../browser/fixtures.ts'
import { startWatching } from '../browser/watch-page.ts'
import { connect } from '../browser/window-page.ts'
import { spawnCli } from '../support/cli.ts'
import { deadUrl } from '../support/raw-agent.ts'
import { startAgent } from './start-agent.ts'

const refund = (order) => ({
  id: crypto.randomUUID(),
  role: 'user',
  content: `call refund {"order":${order}}`,
})
const approve = ({ id }) => [{ interruptId: id, status: 'resolved', payload: { approved: true } }]

let agent = null
test.afterEach(() => agent?.close())

/** `ask` and `resume` are the client's two runs. */
async function expectApproval(ui, order, { ask, resume }) {
  const interrupt = await ask()
  await expect(ui.card('Approval')).toContainText(new RegExp(`refund.*${order}`, 's'))
  expect(agent.runs('refund', order)).toBe(0)
  await resume(interrupt)
  await ui.ended(2, 'completed')
  await expect(ui.turn(1)).toContainText('Approved')
  await expect(ui.turn(2)).toContainText(`Order ${order} is refunded.`)
  await expect(ui.chat.getByRole('img', { name: /error/ })).toHaveCount(0)
  expect(agent.runs('refund', order)).toBe(1)
}

test('@ag-ui/client holds a conversation with Mastra through Watch', async ({ page, app }) => {
  agent = await startAgent('mastra')
  const ui = await connect(page, app, { url: agent.url, profile: 'ag-ui' })
  const client = new HttpAgent({ url: await startWatching(page), initialMessages: [refund(1042)] })
  await expectApproval(ui, 1042, {
    ask: () => client.runAgent().then(() => client.pendingInterrupts[0]),
    resume: (interrupt) => client.runAgent({ resume: approve(interrupt) }),
  })
  await ui.say('Thank you')
  await ui.ended(3, 'completed')
  expect(agent.modelInput()).toContain('user: call refund {"order":1042}')
})

test('a page on another origin holds one with CopilotKit', async ({
  page,
  app,
  context,
  rawAgent,
}) => {
  agent = await startAgent('copilotkit-factory')
  const ui = await connect(page, app, { url: agent.url, profile: 'ag-ui' })
  const address = await startWatching(page)
  const site = await rawAgent(undefined, {
    health: (response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end('<title>Shop</title>'),
  })
  const frontend = await context.newPage()
  await frontend.goto(site.url.replace('127.0.0.1', 'localhost'))
  await page.bringToFront()

  const input = {
    threadId: crypto.randomUUID(),
    messages: [refund(7)],
    state: {},
    tools: [],
    context: [],
  }
  // These headers make the browser send a preflight, which the framework answers.
  const run = (more) =>
    frontend.evaluate(
      async ([address, body]) => {
        const headers = { 'Content-Type': 'application/json', 'X-Api-Key': 'key-of-the-page' }
        const response = await fetch(address, { method: 'POST', headers, body })
        const lines = (await response.text()).match(/(?<=^data: ).*/gm)
        return lines.map((line) => JSON.parse(line))
      },
      [
        address,
        JSON.stringify({ ...input, runId: crypto.randomUUID(), forwardedProps: {}, ...more }),
      ],
    )
  await expectApproval(ui, 7, {
    async ask() {
      const frames = await run()
      const { toolCallId: id, parentMessageId } = frames.find(
        ({ type }) => type === 'TOOL_CALL_START',
      )
      const toolCalls = [
        { id, type: 'function', function: { name: 'refund', arguments: '{"order":7}' } },
      ]
      input.messages.push({ id: parentMessageId ?? id, role: 'assistant', toolCalls })
      return frames.at(-1).outcome.interrupts[0]
    },
    resume: (interrupt) => run({ resume: approve(interrupt) }),
  })
})

test('`watch` starts LangGraph with the stand-in, and logs its model calls', async () => {
  agent = null
  const url = await deadUrl()
  const node = process.env.TURNSCOPE_TEST_NODE ?? process.execPath
  const start = `"${node}" "${fileURLToPath(new URL('start.mjs', import.meta.url))}" langgraph`
  const cli = spawnCli(
    ['watch', url, '--profile', 'ag-ui', '--start', start, '--model', 'stand-in'],
    { env: { PORT: new URL(url).port } },
  )
  try {
    const [address] = await cli.printed(/^http\S+(?=\n)/)
    const client = new HttpAgent({ url: address, initialMessages: [refund(3)] })
    await client.runAgent()
    await client.runAgent({
      forwardedProps: { command: { resume: { decisions: [{ type: 'approve' }] } } },
    })
    await cli.printed(/^completed/m)
  } finally {
    await cli.stop()
  }
  const { code, stdout } = await cli.exited
  expect(stdout).toMatch(
    /Turn 1:.*model \(.*Turn 2 \(resume\).*Order 3 is refunded.*model \(.*The client: no findings/is,
  )
  expect(code).toBe(0)
})
