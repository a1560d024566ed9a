import type { Finding } from '../rules/finding.ts'
import { truncate } from '../text.ts'
import { LONG_TEXT } from '../transcript/blocks.ts'
import type { Pause } from '../transcript/pauses.ts'
import type { Turn } from './turn.ts'

/** A turn as `--json` and the check's JSON export give it. Its fields are public. */
export function turnJson(turn: Turn): object {
  const { threadId, runId, action } = turn.request
  return {
    threadId,
    runId,
    outcome: turn.outcome,
    answer: answerOf(turn),
    frames: turn.frameCount,
    findings: turn.findings.map(findingJson),
    action: action.type,
    status: turn.head?.status ?? null,
    error: turn.error,
    interrupts: turn.pauses.map(pauseJson),
    downloads: turn.events.flatMap((entry) =>
      entry.kind === 'download' ? [{ name: entry.name, status: entry.status, atMs: entry.t }] : [],
    ),
    firstFrameMs: action.type === 'capture' ? null : turn.marks.firstFrame,
    durationMs: action.type === 'capture' ? null : (turn.close?.t ?? null),
  }
}

/** Printing all of a flood would take several times the memory that reading it did. */
function answerOf({ answer, blocks, close }: Turn): string | null {
  const flooded = close?.reason === 'too-large' && (answer?.length ?? 0) > LONG_TEXT
  if (!flooded || !answer) return answer
  const opening = blocks.findLast(({ text }) => text === answer)?.opening
  return truncate(opening ?? answer, LONG_TEXT)
}

function findingJson({
  rule,
  cause,
  severity,
  basis,
  frame,
  count,
  message,
  fix,
}: Finding): object {
  return { rule, cause, severity, basis, frame, count, message, fix }
}

function pauseJson(pause: Pause): object {
  return {
    id: pause.interruptId,
    kind: pause.kind,
    message: pause.message,
    tool: pause.tool?.name ?? null,
    questions: pause.questions.map(({ key }) => key),
    decision: pause.decision,
    decidedBy: pause.decidedBy && (pause.decidedBy === 'policy' ? 'policy' : 'user'),
    policy: pause.policy,
  }
}
