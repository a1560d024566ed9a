import { getRequestListener } from '@hono/node-server'
import {
  chat,
  chatParamsFromRequest,
  mergeAgentTools,
  toolDefinition,
  toServerSentEventsResponse,
} from '@tanstack/ai'
import { openaiChatCompletions } from '@tanstack/ai-openai'
import { INSTRUCTIONS, lookup, MODEL, refund } from './shop.mjs'

const toTool = ({ name, description, schema, run }, needsApproval) =>
  toolDefinition({ name, description, inputSchema: schema, needsApproval }).server(run)

async function respond(request) {
  const { messages, threadId, runId, parentRunId, resume, tools } =
    await chatParamsFromRequest(request)
  const abortController = new AbortController()
  const stream = chat({
    adapter: openaiChatCompletions(MODEL),
    systemPrompts: [INSTRUCTIONS],
    tools: mergeAgentTools([toTool(lookup, false), toTool(refund, true)], tools),
    messages,
    threadId,
    runId,
    parentRunId,
    resume,
    abortController,
  })
  return toServerSentEventsResponse(stream, { abortController })
}

// TanStack throws its 400 as a `Response`.
export const createListener = () =>
  getRequestListener(respond, { errorHandler: (thrown) => thrown })
