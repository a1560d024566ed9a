import { agUiAgent } from './ag-ui/agent.ts'
import { BROKEN_AGENTS } from './broken/agents.ts'
import type { BuiltInAgent } from './built-in-agent.ts'
import { faultyAgent } from './faulty/agent.ts'
import { modelAgent } from './model/agent.ts'
import { sampleAgent } from './sample/agent.ts'

/** The agents that the window starts with. */
export const WINDOW_AGENTS: readonly BuiltInAgent[] = [
  sampleAgent,
  faultyAgent,
  agUiAgent,
  modelAgent,
]

/** Every agent that `turnscope agent` can serve. */
export const BUILT_IN_AGENTS: readonly BuiltInAgent[] = [...WINDOW_AGENTS, ...BROKEN_AGENTS]
