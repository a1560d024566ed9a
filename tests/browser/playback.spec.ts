import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { HttpAgent } from '@ag-ui/client'
import { expect, test } from '@playwright/test'
import { asking, runFinished, runStarted } from '../support/ag-ui.ts'
import { makeTempDir, removeDir, runCli, startCli } from '../support/cli.ts'
import { startRawAgent } from '../support/raw-agent.ts'
import { message, sse } from '../support/turns.ts'

test('playback serves a page of the origin that it was given, and the official client', async ({
  page,
}) => {
  const dir = makeTempDir()
  const recording = join(dir, 'refund.jsonl')
  const agent = await startRawAgent(({ body: { threadId, runId, resume } }) => {
    const end = resume ? runFinished() : asking({ id: 'i1', reason: 'confirmation' })
    const said = message(resume ? 'a2' : 'a1', resume ? 'Refunded.' : 'May I?')
    return sse({ ...runStarted, threadId, runId }, said, { ...end, threadId, runId })
  })
  const send = ['send', agent.url, 'Refund', '--profile', 'ag-ui', '--decide', 'approve']
  await runCli([...send, '--record', recording])
  await agent.close()

  const site = createServer((_request, response) => response.end('A frontend'))
  await once(site.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${site.address().port}`
  const flags = ['--speed', 'max', '--request-ids', '--allow-origin', `${origin}/`]
  const played = await startCli(['agent', '--play', recording, ...flags])
  const callFrom = async (address) => {
    await page.goto(address)
    return page.evaluate(async (url) => {
      const messages = [{ id: 'u', role: 'user', content: 'Refund' }]
      const response = await fetch(url, {
        method: 'POST',
        credentials: 'include',
        headers: { 'Content-Type': 'application/json', Authorization: 'Bearer any' },
        body: JSON.stringify({ threadId: 'page', runId: 'first', messages }),
      })
      return response.text()
    }, played.url)
  }
  try {
    expect(await callFrom(origin)).toMatch(/"threadId":"page","runId":"first".*May I\?/s)
    await expect(callFrom(origin.replace('127.0.0.1', 'localhost'))).rejects.toThrow('to fetch')
    await expect.poll(() => played.output.stderr).toMatch(/localhost.*--allow-origin/)

    // The next in order is now the resume.
    const client = new HttpAgent({ url: played.url, threadId: 'mine' })
    client.addMessage({ id: 'u1', role: 'user', content: 'Refund' })
    const runs = []
    const subscriber = { onRunFinishedEvent: ({ event }) => void runs.push(event) }
    await client.runAgent({ runId: 'r1' }, subscriber)
    const resume = [{ interruptId: 'i1', status: 'resolved', payload: { approved: true } }]
    await client.runAgent({ runId: 'r2', resume }, subscriber)
    expect(client.messages.map(({ content }) => content)).toEqual(['Refund', 'May I?', 'Refunded.'])
    expect(runs).toMatchObject(['r1', 'r2'].map((runId) => ({ threadId: 'mine', runId })))
  } finally {
    await played.stop()
    site.close().closeAllConnections()
    removeDir(dir)
  }
})
