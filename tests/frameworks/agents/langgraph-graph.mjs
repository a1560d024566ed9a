import { ChatOpenAI } from '@langchain/openai'
import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain'
import { INSTRUCTIONS, lookup, MODEL, refund } from './shop.mjs'

export const { graph } = createAgent({
  // With the default of six retries, a failing model keeps a turn open for over a minute.
  model: new ChatOpenAI({ model: MODEL, maxRetries: 1 }),
  systemPrompt: INSTRUCTIONS,
  tools: [lookup, refund].map(({ run, ...fields }) => tool(run, fields)),
  middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
})
