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

/** TanStack starts and finishes a run for each model call. AG-UI wants one around them all. */
async function* asOneRun(stream, { threadId, runId }) {
  yield { type: 'RUN_STARTED', threadId, runId }
  let end = null
  for await (const event of stream) {
    if (event.type === 'RUN_FINISHED' || event.type === 'RUN_ERROR') end = event
    else if (event.type !== 'RUN_STARTED') yield event
  }
  if (end) yield end
}

async function respond(request, oneRun) {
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
  return toServerSentEventsResponse(oneRun ? asOneRun(stream, { threadId, runId }) : stream, {
    abortController,
  })
}

// TanStack throws its 400 as a `Response`.
export const createListener = ({ oneRun }) =>
  getRequestListener((request) => respond(request, oneRun), { errorHandler: (thrown) => thrown })
