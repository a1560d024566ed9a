// An agent on CopilotKit's runtime with a scripted model. It shares no code with Turnscope.
// It prints its address, and then each prompt that the model gets, a line each.
import { createServer } from 'node:http'
import { setTimeout } from 'node:timers/promises'
import { z } from 'zod'

// The runtime reads this as it loads.
process.env.COPILOTKIT_TELEMETRY_DISABLED = 'true'
const { BuiltInAgent, CopilotRuntime, defineTool } = await import('@copilotkit/runtime/v2')
const { createCopilotNodeListener } = await import('@copilotkit/runtime/v2/node')

const finish = (reason) => ({
  type: 'finish',
  finishReason: { unified: reason },
  usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
})

async function* say(pieces, gapMs = 0) {
  yield { type: 'text-start', id: '0' }
  for (const delta of pieces) {
    yield { type: 'text-delta', id: '0', delta }
    await setTimeout(gapMs)
  }
  yield { type: 'text-end', id: '0' }
  yield finish('stop')
}

function script({ role, content: [part] }) {
  if (role === 'tool') {
    return say([
      /"approved\\?":true/.test(JSON.stringify(part.output)) ? 'Refunded.' : 'Not refunded.',
    ])
  }
  if (part.text.includes('long')) return say(Array(50).fill('More. '), 20)
  if (!part.text.includes('Refund')) return say(['Hello.'])
  const toolCallId = crypto.randomUUID()
  return [
    { type: 'tool-call', toolCallId, toolName: 'refund', input: '{"order":1042}' },
    finish('tool-calls'),
  ]
}

const model = {
  specificationVersion: 'v3',
  provider: 'script',
  modelId: 'script',
  supportedUrls: {},
  async doStream({ prompt }) {
    console.log(`model got ${prompt.map(({ role }) => role).join(' ')}`)
    return { stream: ReadableStream.from(script(prompt.at(-1))) }
  },
}

const refund = defineTool({
  name: 'refund',
  description: 'Refunds an order.',
  parameters: z.object({ order: z.number() }),
  interrupt: true,
  interruptMessage: 'Refund order 1042?',
})

const runtime = new CopilotRuntime({
  agents: { shop: new BuiltInAgent({ model, tools: [refund] }) },
})
const server = createServer(createCopilotNodeListener({ runtime, basePath: '/' }))
server.on('request', (_request, response) => {
  response.on('close', () => response.writableEnded || console.log('client disconnected'))
})
server.listen(0, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}/agent/shop/run`)
})
