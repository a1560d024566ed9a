import { MastraAgent } from '@ag-ui/mastra'
import { openai } from '@ai-sdk/openai'
import { Agent } from '@mastra/core/agent'
import { Mastra } from '@mastra/core/mastra'
import { InMemoryStore } from '@mastra/core/storage'
import { createTool } from '@mastra/core/tools'
import { INSTRUCTIONS, lookup, MODEL, refund } from './shop.mjs'
import { streamEvents } from './stream-events.mjs'

const toTool = ({ name, description, schema, run }, requireApproval) =>
  createTool({ id: name, description, inputSchema: schema, execute: run, requireApproval })

export function createListener() {
  const shop = new Agent({
    id: 'shop',
    name: 'Shop',
    instructions: INSTRUCTIONS,
    model: openai.chat(MODEL),
    tools: { lookup: toTool(lookup, false), refund: toTool(refund, true) },
  })
  // A paused call waits in the storage.
  const mastra = new Mastra({ agents: { shop }, storage: new InMemoryStore() })
  return streamEvents(() => new MastraAgent({ agent: mastra.getAgent('shop'), resourceId: 'shop' }))
}
