import type { BuiltInAgent } from '../built-in-agent.ts'
import { modelAgent, modelHandlers } from '../model/agent.ts'
import { sampleAgent, sampleHandlers } from '../sample/agent.ts'
import { CONVERSATION_FAULTS } from './conversation-faults.ts'
import { MODEL_FAULTS } from './model-faults.ts'
import { TOOL_FAULTS } from './tool-faults.ts'

const FAULTS = { ...CONVERSATION_FAULTS, ...MODEL_FAULTS, ...TOOL_FAULTS }

/** Each is a correct agent with one fault, so that it fails one point of the onboarding check. */
export const BROKEN_AGENTS: BuiltInAgent[] = Object.entries(FAULTS).map(
  ([check, { about, callsModel, health, around }]) => ({
    ...(callsModel ? modelAgent : sampleAgent),
    id: `broken-${check}`,
    name: `Broken: ${check}`,
    about,
    handlers: (options) => [
      ...(health ? [health(options)] : []),
      ...(callsModel ? modelHandlers : sampleHandlers)(
        options,
        around && ((run) => around(run, options)),
      ),
    ],
  }),
)
