import type { BuiltInAgent } from './built-in-agent.ts'
import { sampleAgent } from './sample/agent.ts'

/** The agents that the window starts with. */
export const WINDOW_AGENTS: readonly BuiltInAgent[] = [sampleAgent]

/** All that `turnscope agent` can serve. */
export const BUILT_IN_AGENTS: readonly BuiltInAgent[] = [...WINDOW_AGENTS]
