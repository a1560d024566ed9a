import { fillCart, greet, REMEMBER, recall, remember, report, summarise } from './chat-scripts.ts'
import {
  afterReplay,
  cancel,
  correctBySnapshot,
  delegate,
  inChunks,
  lookUp,
  replayHistory,
  sendRetiredFrames,
} from './frame-scripts.ts'
import { HOLD, hold, locate, refund, settle, ship, useLocation } from './pause-scripts.ts'
import type { Run, Script } from './run.ts'

const SCRIPTS: [RegExp, Script][] = [
  [REMEMBER, remember],
  [/what word/i, recall],
  [/report/i, report],
  [/summari[sz]e/i, summarise],
  [/cart/i, fillCart],
  [/look up/i, lookUp],
  [/chunks/i, inChunks],
  [/parcel arrive/i, correctBySnapshot],
  [/compare/i, delegate],
  [/replay/i, afterReplay],
  [/add up/i, cancel],
  [/0\.x/i, sendRetiredFrames],
  [/refund/i, refund],
  [/\bship\b/i, ship],
  [HOLD, hold],
  [/nearest/i, locate],
]

export async function respond(run: Run): Promise<void> {
  const { messages, resume = [] } = run.input
  const endsWithUserMessage = messages.at(-1)?.role === 'user'
  const script = endsWithUserMessage
    ? (SCRIPTS.find(([prompt]) => prompt.test(run.text))?.[1] ?? greet)
    : null
  if (script === afterReplay) replayHistory(run)
  run.start()
  if (resume.length > 0) await run.say(settle(run).join(' '))
  run.finish(await (script ?? (resume.length > 0 ? null : useLocation))?.(run))
}
