import type { RequestHandler } from 'msw'
import type { AgentOptions, BuiltInAgent } from '../built-in-agent.ts'
import { healthEndpoint, runsEndpoint } from '../eos/endpoints.ts'
import { Frames } from '../eos/frames.ts'
import { streamResponse } from '../eos/wire.ts'
import { INVOICE } from '../sample/prompts.ts'
import { ATTACHMENT_FAULTS } from './attachment-faults.ts'
import { CONTENT_FAULTS } from './content-faults.ts'
import { answer, type Fault, type Memory, sending } from './fault.ts'
import { INTERRUPT_FAULTS, ORDER_FAULTS, STATE_FAULTS, TOOL_FAULTS } from './frame-faults.ts'
import { FRAMING_FAULTS, RESPONSE_FAULTS, TIME_FAULTS } from './wire-faults.ts'

const GROUPS: Record<string, Fault[]> = {
  Order: ORDER_FAULTS,
  Framing: FRAMING_FAULTS,
  'What the user reads': CONTENT_FAULTS,
  'Tool calls': TOOL_FAULTS,
  Interrupts: INTERRUPT_FAULTS,
  Time: TIME_FAULTS,
  'The response': RESPONSE_FAULTS,
  'State and files': STATE_FAULTS,
  Attachments: ATTACHMENT_FAULTS,
}

const FAULTS = new Map(
  Object.values(GROUPS).flatMap((faults) => faults.map((fault) => [fault.rule, fault])),
)

const HELP = sending(
  '',
  '',
  answer(
    `This turn is correct. Send the id of a rule, and I will break it: ${[...FAULTS.keys()].map((rule) => `\`${rule}\``).join(', ')}.`,
  ),
)

export const faultyAgent: BuiltInAgent = {
  id: 'faulty',
  name: 'Faulty agent',
  about: 'Breaks the contract on purpose, one fault per prompt. The prompt is the id of the rule.',
  profile: 'eos',
  prompts: Object.entries(GROUPS).flatMap(([group, faults]) =>
    faults.map(({ rule, label, attaches }) => ({
      label,
      text: rule,
      group,
      ...(attaches && { attach: INVOICE }),
    })),
  ),
  handlers,
}

function handlers({ headers }: AgentOptions): RequestHandler[] {
  const memories = new Map<string, Memory>()
  return [
    healthEndpoint(headers),
    runsEndpoint(headers, (turn, request) => {
      const memory = memories.get(turn.threadId) ?? {}
      memories.set(turn.threadId, memory)
      if (!turn.resume) memory.rule = ruleIn(turn.input)
      const fault = FAULTS.get(memory.rule ?? '') ?? HELP
      if ('reply' in fault) return fault.reply()
      return streamResponse(
        async (wire) =>
          fault.play({ turn, request, wire, memory, frames: new Frames(wire, turn.runId) }),
        fault.headers,
      )
    }),
  ]
}

function ruleIn(input: string): string | undefined {
  const words = input
    .normalize('NFKC')
    .toLowerCase()
    .match(/[a-z0-9-]+/g)
  return words?.find((word) => FAULTS.has(word))
}
