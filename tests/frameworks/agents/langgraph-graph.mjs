import { ChatOpenAI } from '@langchain/openai'
import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain'
import { INSTRUCTIONS, lookup, MODEL, refund } from './shop.mjs'

export const { graph } = createAgent({
  model: new ChatOpenAI({ model: MODEL }),
  systemPrompt: INSTRUCTIONS,
  tools: [lookup, refund].map(({ run, ...fields }) => tool(run, fields)),
  middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
})
