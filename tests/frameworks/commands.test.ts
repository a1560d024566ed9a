import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { tempDir } from '../support/platform.ts'
import { startAgent } from './start-agent.ts'

const SCENARIO = `version: 1
steps:
  - send: Hello
  - id: refund
    send: 'call refund {"order":2}'
  - decide: approve
    expect: { answer: { contains: Order 2 is refunded } }
  - send: 'call refund {"order":3}'
  - decide: reject
    expect: { tools: { rejected: refund } }
  - send: Goodbye
    fork: refund
    expect: { answer: { contains: 'You said: "Hello", then "Goodbye".' } }
`

const READ_AS = {
  langgraph: 'langchain-approval',
  mastra: 'mastra',
  strands: 'strands',
  'tanstack-one-run': null,
  'copilotkit-factory': null,
}

describe.each(Object.keys(READ_AS))('with no flag but --profile ag-ui, on %s', (name) => {
  let agent = null
  beforeAll(async () => {
    agent = await startAgent(name)
  })
  afterAll(() => agent?.close())

  const turnscope = (args, options?) => runCli([...args, '--profile', 'ag-ui', '--json'], options)

  test('send approves a pause that an earlier command left', async () => {
    const env = { TURNSCOPE_HOME: tempDir() }
    const asked = await turnscope(['send', agent.url, 'call refund {"order":1}'], { env })
    const [{ threadId, interrupts }] = asked.json.turns
    expect(interrupts).toMatchObject([{ tool: 'refund', decision: null }])
    expect(interrupts[0].readAs).toBe(READ_AS[name])
    const args = ['send', agent.url, '--thread', threadId, '--decide', 'approve']
    const { code, json } = await turnscope(args, { env })
    expect(json.turns).toMatchObject([{ answer: 'The tool returned "Order 1 is refunded.".' }])
    expect([code, agent.runs('refund', 1)]).toEqual([0, 1])
  })

  test('run plays an approval and a fork', async () => {
    const path = join(tempDir(), 'refund.yaml')
    writeFileSync(path, SCENARIO)
    const { code, stdout, stderr } = await turnscope(['run', path, '--agent', agent.url])
    expect(code, stdout + stderr).toBe(0)
    expect(agent.runs('refund', 2)).toBe(1)
  })

  test('check finds that threads and forks stay apart', async () => {
    const { json } = await turnscope(['check', agent.url])
    const verdicts = Object.fromEntries(json.checks.map(({ id, verdict }) => [id, verdict]))
    expect(verdicts).toMatchObject({
      context: 'pass',
      'clean-ending': 'pass',
      'thread-isolation': 'pass',
      'fork-isolation': 'pass',
      'long-ids': 'pass',
    })
  })
})
