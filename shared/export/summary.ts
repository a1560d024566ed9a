import { formatDuration } from '../duration.ts'
import { countOf, type Finding, gravestFirst, isFault } from '../rules/finding.ts'
import { plural, truncate } from '../text.ts'
import type { Row, ThreadView, TurnView } from '../timeline/view.ts'
import { codeBlock, codeSpan, prose } from './markdown.ts'

const ROWS_AROUND = 2
const MOST_TURNS = 10
const MOST_EXCERPTS = 5

/** Such as "2 errors, 1 warning". Empty where there is neither. */
export function countFaults(turns: readonly TurnView[]): string {
  const findings = turns.flatMap((turn) => turn.findings)
  return (['error', 'warning'] as const)
    .map((severity) => [severity, countOf(severity, findings)] as const)
    .flatMap(([severity, count]) => (count > 0 ? [plural(count, severity)] : []))
    .join(', ')
}

/** Markdown to paste into an issue: the turns that went wrong, or else the last one. */
export function markdownSummary(thread: ThreadView): string {
  const { agent } = thread.header
  const wrong = thread.turns.filter(
    (turn) => turn.outcome === 'failed' || turn.findings.some(isFault),
  )
  const shown = wrong.length > 0 ? wrong.slice(0, MOST_TURNS) : thread.turns.slice(-1)
  const faults = countFaults(thread.turns) || 'no error or warning'
  const left = wrong.length - MOST_TURNS
  return `${[
    `## Turnscope: ${faults} in ${plural(thread.turns.length, 'turn')}`,
    `Thread ${codeSpan(thread.title)}, with ${codeSpan(agent.name)}${agent.url && ` at ${codeSpan(agent.url)}`}.`,
    ...shown.flatMap(turnSection),
    ...(left > 0 ? [`${plural(left, 'more turn')} went wrong too.`] : []),
  ].join('\n\n')}\n`
}

function turnSection(turn: TurnView): string[] {
  const findings = turn.findings.toSorted(gravestFirst)
  const faults = findings.filter(isFault).map(({ row }) => row)
  const places = faults.length === 0 && turn.outcome === 'failed' ? [turn.rows.length - 1] : faults
  return [
    `### Turn ${turn.number}: ${turn.outcome ?? 'unfinished'}`,
    factsOf(turn)
      .map(([name, value]) => `- ${name}: ${value}`)
      .join('\n'),
    ...findings.map(findingText),
    ...(places.length > 0
      ? ['Frames around the fault:', codeBlock(excerpt(turn, places.slice(0, MOST_EXCERPTS)))]
      : []),
  ]
}

function factsOf({ request, head, close, error, frameCount }: TurnView): string[][] {
  const { runId, threadId, at, text, action, settings } = request
  const frames = plural(frameCount, 'frame')
  const status = head ? `HTTP ${head.status}, ` : ''
  if (action.type === 'capture') return [['Captured', `${status}${frames}`]]
  return [
    ['runId', codeSpan(runId)],
    ['threadId', codeSpan(threadId)],
    ['Time', at],
    ['Profile', settings.profile],
    ...('of' in action ? [['Action', `${action.type} of turn ${action.of}`]] : []),
    ...(text.trim() ? [['Message', codeSpan(truncate(text, 300))]] : []),
    ['Response', `${status}${frames}${close ? `, closed after ${formatDuration(close.t)}` : ''}`],
    ...(error ? [['Error', codeSpan(truncate(error.message, 300))]] : []),
    ...(error?.code ? [['Error code', codeSpan(truncate(error.code, 80))]] : []),
  ]
}

function findingText({ rule, severity, basis, frame, t, count, message, fix }: Finding): string {
  const where = frame === null ? `at ${formatDuration(t)}` : `frame ${frame}`
  const facts = [basis, where, ...(count > 1 ? [plural(count, 'time')] : [])].join(', ')
  return `**${severity}** \`${rule}\` (${facts}): ${prose(message)}\n\n> Fix: ${prose(fix)}`
}

function excerpt({ rows }: TurnView, places: number[]): string {
  const around = places.flatMap((place) =>
    rows.slice(Math.max(0, place - ROWS_AROUND), place + ROWS_AROUND + 1),
  )
  const shown = [...new Set(around)].sort((a, b) => a.index - b.index)
  return shown
    .flatMap((row, at) => {
      const skips = at > 0 && row.index > (shown[at - 1]?.index ?? 0) + 1
      return [...(skips ? ['  …'] : []), rowLine(row, places.includes(row.index))]
    })
    .join('\n')
}

function rowLine({ frame, t, type, raw }: Row, isFaulty: boolean): string {
  const text = truncate(frame === null ? `${type}: ${raw}` : raw, 300).replace(/\r?\n/g, '↵')
  const number = frame === null ? '' : `#${frame}`
  return `${isFaulty ? '>' : ' '} ${number.padEnd(5)} ${formatDuration(t).padStart(8)}  ${text}`
}
