import { StrandsAgent } from '@ag-ui/aws-strands'
import { Agent, tool } from '@strands-agents/sdk'
import { OpenAIModel } from '@strands-agents/sdk/models/openai'
import { INSTRUCTIONS, lookup, MODEL, refund } from './shop.mjs'
import { streamEvents } from './stream-events.mjs'

const toTool = ({ name, description, schema }, callback) =>
  tool({ name, description, inputSchema: schema, callback })

function refundIfApproved(input, context) {
  const answer = context.interrupt({ name: 'refund', reason: `Refund order ${input.order}?` })
  return answer.approved ? refund.run(input) : 'The user said no.'
}

export function createListener() {
  const agent = new Agent({
    model: new OpenAIModel({ api: 'chat', modelId: MODEL }),
    systemPrompt: INSTRUCTIONS,
    tools: [toTool(lookup, lookup.run), toTool(refund, refundIfApproved)],
    printer: false,
  })
  // The adapter's own server does not load with @ag-ui/core 1.0. One adapter holds all threads.
  const adapter = new StrandsAgent({ agent, name: 'shop' })
  return streamEvents(() => adapter)
}
