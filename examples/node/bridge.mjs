// Serves EOS in front of an AG-UI agent: npm install, then node bridge.mjs http://localhost:4111/
// AG_UI_HEADERS is a JSON object of headers for that agent. See eos.mjs for the other variables.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { HttpAgent } from '@ag-ui/client'
import { fromLangGraph, parseJson, translate } from './bridge-interrupts.mjs'
import { readMessage, serve } from './eos.mjs'
import { load, save } from './store.mjs'

/** @import { ContentPart, Interrupt, Message, RunAgentParameters, ToolCall } from '@ag-ui/client' */
/** @import { Answer } from './bridge-interrupts.mjs' */
/** @import { Run, Turn } from './eos.mjs' */
/**
 * @typedef {object} Thread
 * @property {string | null} agentThreadId Null unless the agent's last run ended properly.
 * @property {Message[]} messages
 * @property {unknown} state
 * @property {{ id: string, interrupts: Interrupt[], answers: Answer[] } | null} pause
 * @property {string[]} shown The calls of the last turn, whose results EOS still accepts.
 * @property {string[]} rejected
 */

const [, , url = ''] = process.argv
if (!/^https?:/.test(url) || !URL.canParse(url)) {
  console.error("Give the AG-UI agent's URL: node bridge.mjs http://localhost:4111/")
  process.exit(2)
}
const headers = JSON.parse(process.env.AG_UI_HEADERS ?? '{}')
const STATE_KEYS = ['todos', 'artifacts', 'files']

/** @param {readonly Message[]} messages */
const callsIn = (messages) => messages.flatMap((m) => (m.role === 'assistant' && m.toolCalls) || [])

/** @param {readonly Message[]} messages */
function waitingCalls(messages) {
  const answered = new Set(messages.map((m) => m.role === 'tool' && m.toolCallId))
  return callsIn(messages).filter(({ id }) => !answered.has(id))
}

/** @param {Run} run @param {AbortSignal} signal @returns {Promise<Message>} */
async function userMessage(run, signal) {
  const { text, binaries } = await readMessage(run, signal)
  /** @type {ContentPart[]} */
  const parts = binaries.map(({ name, mime, base64 }) => ({
    type: /** @type {'image'} */ (/^(image|audio|video)\//.exec(mime)?.[1] ?? 'document'),
    source: { type: 'data', value: base64, mimeType: mime },
    metadata: { filename: name },
  }))
  const id = randomUUID()
  return { id, role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text }
}

/** Shows the agent's tool calls and results, each once. @param {Thread} thread @param {Turn} turn */
function toolFrames(thread, turn, earlier = thread.shown) {
  const answered = new Set()
  thread.shown = []
  return {
    /** @param {ToolCall} [call] */
    call(call) {
      if (!call || thread.shown.includes(call.id)) return
      thread.shown.push(call.id)
      turn.call(call.id, call.function.name, parseJson(call.function.arguments))
    },
    isKnown: (id = '') => earlier.includes(id) || thread.shown.includes(id),
    /** @param {string} id @param {unknown} output */
    result(id, output) {
      if (answered.has(id) || !this.isKnown(id)) return
      answered.add(id)
      const value = thread.rejected.includes(id) ? { executed: false, output } : output
      turn.result(id, typeof value === 'string' ? value : JSON.stringify(value))
    },
  }
}

/**
 * Runs the agent once, passes on what it streams, and resolves with its interrupts.
 * @param {Thread} thread @param {Turn} turn @param {ReturnType<typeof toolFrames>} tools
 * @param {RunAgentParameters} parameters
 */
async function runAgent(thread, turn, tools, parameters) {
  // LangGraph accepts only UUIDs.
  const threadId = thread.agentThreadId ?? randomUUID()
  const { messages: initialMessages, state: initialState } = thread
  const agent = new HttpAgent({ url, headers, threadId, initialMessages, initialState })
  const abortController = new AbortController()
  turn.signal.throwIfAborted()
  turn.signal.addEventListener('abort', () => abortController.abort())

  /** @type {Interrupt[]} */
  let interrupts = []
  /** @type {string | null} */
  let failure = 'Its stream ended without RUN_FINISHED.'
  let sentState = '{}'
  thread.agentThreadId = null
  try {
    await agent.runAgent(
      { ...parameters, abortController },
      {
        onTextMessageContentEvent: ({ event }) => turn.say(event.delta),
        onTextMessageEndEvent: () => turn.endMessage(),
        onReasoningMessageContentEvent: ({ event }) => turn.say(event.delta, 'REASONING'),
        onToolCallEndEvent({ event: { toolCallId: id }, toolCallName: name, toolCallArgs }) {
          // Some agents send a paused call again when it is resumed.
          if (tools.isKnown(id)) return
          const call = { name, arguments: JSON.stringify(toolCallArgs) }
          tools.call({ id, type: 'function', function: call })
        },
        onToolCallResultEvent({ event: { toolCallId, content }, messages }) {
          if (!tools.isKnown(toolCallId) && !thread.rejected.includes(toolCallId)) {
            tools.call(callsIn(messages).find(({ id }) => id === toolCallId))
          }
          tools.result(toolCallId, content)
        },
        onStateChanged({ state }) {
          const kept = Object.fromEntries(STATE_KEYS.map((key) => [key, state?.[key]]))
          if (JSON.stringify(kept) !== sentState) turn.send({ type: 'STATE_SNAPSHOT', state: kept })
          sentState = JSON.stringify(kept)
        },
        onCustomEvent({ event: { name, value, rawEvent } }) {
          if (name === 'file') turn.send({ type: 'CUSTOM', name, value })
          if (name === 'on_interrupt') interrupts.push(fromLangGraph(value, rawEvent?.id ?? name))
        },
        onRunFinishedEvent({ event: { outcome } }) {
          if (outcome?.type === 'interrupt') interrupts = outcome.interrupts
          failure = outcome?.type === 'cancelled' ? 'It cancelled the run.' : null
        },
        onRunErrorEvent({ event }) {
          failure = `RUN_ERROR: ${event.message}`
        },
      },
    )
  } finally {
    Object.assign(thread, { messages: agent.messages, state: agent.state })
  }
  if (failure !== null) throw new Error(`The AG-UI agent failed. ${failure}`)
  thread.agentThreadId = threadId

  // What came only in a MESSAGES_SNAPSHOT.
  for (const message of agent.messages) {
    if (message.role === 'tool') tools.result(message.toolCallId, message.content)
  }
  const last = agent.messages.at(-1)
  const isOld = initialMessages.some(
    ({ id, content }) => id === last?.id || content === last?.content,
  )
  if (!turn.hasText && last?.role === 'assistant' && !isOld) turn.say(last.content ?? '')
  return interrupts
}

/** @param {Thread} thread */
const questionsOf = ({ pause, messages }) =>
  (pause?.interrupts ?? []).map((each) => ({ ...each, ...translate(each, waitingCalls(messages)) }))

/** @param {Thread} thread */
const nextQuestion = (thread) =>
  questionsOf(thread).flatMap(({ questions }) => questions)[thread.pause?.answers.length ?? 0]

/** @param {Thread} thread @param {Answer[]} answers @returns {RunAgentParameters} */
function resumeWith(thread, answers) {
  const asked = questionsOf(thread)
  const resume = asked.map(({ id: interruptId, questions, payload: payloadOf }) => {
    const payload = payloadOf(answers.splice(0, questions.length))
    const status = /** @type {'resolved'} */ (payload === undefined ? 'cancelled' : 'resolved')
    return { interruptId, status, payload }
  })
  if (asked[0]?.reason !== 'on_interrupt') return { resume }
  const byId = Object.fromEntries(resume.map(({ interruptId, payload }) => [interruptId, payload]))
  return { forwardedProps: { command: { resume: resume.length > 1 ? byId : resume[0]?.payload } } }
}

/** @param {Run} run @param {Thread} thread @param {Turn} turn */
async function respond(run, thread, turn) {
  const { pause } = thread
  if (run.resume && (!pause || pause.id !== (run.resume.interruptId ?? pause.id))) {
    return turn.say('Nothing is waiting for that answer.')
  }
  const tools = toolFrames(thread, turn, run.resume ? thread.shown : [])
  /** @type {RunAgentParameters} */
  let parameters = {}
  const rejected = run.resume?.decision === 'rejected' && nextQuestion(thread)?.call?.id
  if (rejected) thread.rejected.push(rejected)
  if (run.resume && pause) {
    pause.answers.push(run.resume)
    if (!nextQuestion(thread)) {
      parameters = resumeWith(thread, [...pause.answers])
      thread.pause = null
    }
  } else {
    // An agent may still hold a thread that was paused, stopped or failed. So it gets a new one,
    // with the whole history and a result for every call.
    if (pause) Object.assign(thread, { agentThreadId: null, pause: null })
    for (const { id: toolCallId } of waitingCalls(thread.messages)) {
      const skipped = pause || thread.rejected.includes(toolCallId)
      const content = skipped ? 'The tool did not run.' : 'The turn was cut. The tool may have run.'
      thread.messages.push({ id: randomUUID(), role: 'tool', toolCallId, content })
    }
    thread.messages.push(await userMessage(run, turn.signal))
  }

  if (!thread.pause) {
    // Stored first, so that a crash cannot lead to a second resume.
    await save(`thread:${run.threadId}`, { ...thread, agentThreadId: null })
    const forwardedProps = { userId: run.userId, ...parameters.forwardedProps }
    const interrupts = await runAgent(thread, turn, tools, { ...parameters, forwardedProps })
    if (interrupts.length > 0) thread.pause = { id: '', interrupts, answers: [] }
  }
  // The agent may send no result for a rejected call, or only in a later turn.
  if (rejected) tools.result(rejected, undefined)
  // EOS takes one interrupt in a turn. The agent is resumed when all have their answers.
  const question = nextQuestion(thread)
  if (!thread.pause || !question) return
  const { call, ...interrupt } = question
  tools.call(call)
  thread.pause.id = randomUUID()
  return { ...interrupt, id: thread.pause.id, toolCallId: call?.id }
}

/** AG-UI has no health route, so this only sees whether the agent takes a connection. */
async function isReachable() {
  const { hostname, port, protocol } = new URL(url)
  const socket = connect(
    +port || (protocol === 'https:' ? 443 : 80),
    hostname.replace(/[[\]]/g, ''),
  )
  const connected = once(socket, 'connect', { signal: AbortSignal.timeout(1500) })
  return connected
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}

// The two often start together, and one `down` would make EOS refuse every turn.
if (!(await isReachable())) console.error(`Waiting for the agent at ${new URL(url).host}…`)
while (!(await isReachable())) await sleep(250)

serve(async (run, turn) => {
  // A fork has a threadId of its own, and `history` is all that it may know of its parent.
  const key = `thread:${run.threadId}`
  /** @type {Thread} */
  const thread = (await load(key)) ?? {
    agentThreadId: null,
    messages: (run.history ?? []).map((message) => ({ id: randomUUID(), ...message })),
    state: {},
    pause: null,
    shown: [],
    rejected: [],
  }
  return respond(run, thread, turn).finally(() => save(key, thread))
}, isReachable)
