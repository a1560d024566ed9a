// An AG-UI interrupt as EOS interrupts, and their answers as its payload.
// AG-UI leaves the payload to the agent. If yours expects another, change `translate`.
import { isDeepStrictEqual } from 'node:util'

/** @import { Interrupt, ToolCall } from '@ag-ui/client' */
/** @typedef {{ decision: string, value?: unknown }} Answer */
/** @typedef {{ type: string, message: string, call?: ToolCall, [field: string]: unknown }} Question */
/** @typedef {{ type?: string, enum?: unknown[], default?: unknown, required?: string[], properties?: Record<string, Schema> }} Schema */

const APPROVAL = /approv|confirm|consent|permi|accept|tool.?call/i

/** EOS chooses the kind of a field by the type of its value. @type {Record<string, unknown>} */
const EMPTY = { number: 0, integer: 0, boolean: false, array: [], object: {} }

/** @param {string} text */
export function parseJson(text) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** @param {Answer} [answer] */
const isYes = (answer) => answer?.decision === 'approved'

/**
 * @param {Interrupt} interrupt @param {ToolCall[]} calls Those that have no result yet.
 * @returns {{ questions: Question[], payload: (answers: Answer[]) => unknown }}
 */
export function translate(interrupt, calls) {
  const { id, reason, message, toolCallId, responseSchema, metadata } = interrupt
  const raw = metadata?.langgraph?.raw
  // LangChain's approval middleware asks about several calls at once, without their ids.
  /** @type {{ name: string, args: unknown }[] | undefined} */
  const actions = raw?.actionRequests ?? raw?.action_requests
  if (actions?.length) {
    const left = [...calls]
    const questions = actions.map(({ name, args }) => {
      const index = left.findIndex(
        ({ function: call }) =>
          call.name === name && isDeepStrictEqual(parseJson(call.arguments || '{}'), args),
      )
      const [call] = index < 0 ? [] : left.splice(index, 1)
      return { type: 'approval', message: `Run ${name}?`, call }
    })
    const decide = (/** @type {Answer} */ answer) => ({
      type: isYes(answer) ? 'approve' : 'reject',
    })
    return { questions, payload: (answers) => ({ decisions: answers.map(decide) }) }
  }

  // Strands names the call only inside the interrupt's id.
  const known = [...calls, ...heldCalls(interrupt)]
  const call = known.find((call) => call.id === toolCallId || id.includes(`:${call.id}:`))
  const text = message ?? raw?.message ?? (typeof raw === 'object' ? JSON.stringify(raw) : raw)
  const schema = /** @type {Schema} */ (responseSchema ?? {})
  const fields = Object.entries(schema.properties ?? {})
  const flag = fields.find(([key, { type }]) => type === 'boolean' && APPROVAL.test(key))?.[0]
  const isApproval = flag
    ? (schema.required ?? []).every((key) => key === flag)
    : schema.type === 'boolean' ||
      (fields.length === 0 &&
        (schema.type ?? 'object') === 'object' &&
        !schema.enum &&
        (call !== undefined || toolCallId !== undefined || APPROVAL.test(reason)))
  if (isApproval) {
    const message = text ?? `Run ${call?.function.name ?? 'this action'}?`
    return {
      questions: [{ type: 'approval', message, call }],
      payload: ([answer]) =>
        schema.type === 'boolean' ? isYes(answer) : { [flag ?? 'approved']: isYes(answer) },
    }
  }

  /** @type {Question} */
  const question = { type: 'input', message: String(text ?? reason) }
  if (schema.enum) Object.assign(question, { type: 'choice', options: schema.enum })
  if (fields.length > 0) {
    const args = fields.map(([key, field]) => [key, field.default ?? EMPTY[field.type ?? ''] ?? ''])
    const suggestions = fields.flatMap(([key, field]) => (field.enum ? [[key, field.enum]] : []))
    question.type = 'review'
    question.args = Object.fromEntries(args)
    question.suggestions = Object.fromEntries(suggestions)
  }
  const isTyped = (schema.type ?? 'string') !== 'string'
  return {
    questions: [question],
    payload: ([answer]) =>
      isTyped && typeof answer?.value === 'string' ? parseJson(answer.value) : answer?.value,
  }
}

/**
 * Mastra may hold a call back until it is approved. Then only the interrupt describes it.
 * @param {Interrupt} interrupt @returns {ToolCall[]}
 */
function heldCalls({ toolCallId: id, metadata }) {
  const { toolName: name, args } = metadata?.mastra ?? {}
  if (!id || !name) return []
  return [{ id, type: 'function', function: { name, arguments: JSON.stringify(args ?? {}) } }]
}

/**
 * By default, LangGraph's adapter pauses with a `CUSTOM` frame named `on_interrupt`.
 * @param {unknown} value @param {string} id @returns {Interrupt}
 */
export function fromLangGraph(value, id) {
  const raw = typeof value === 'string' ? (parseJson(value) ?? value) : value
  return { id, reason: 'on_interrupt', metadata: { langgraph: { raw } } }
}
