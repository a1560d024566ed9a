import { formatDuration } from '../duration.ts'
import type { LabelledPosition } from '../events/position.ts'
import type { RecordingSource } from '../formats/recording.ts'
import { describeEnding, describeRequest } from '../model/describe.ts'
import type { ModelCall } from '../model/types.ts'
import { bySeverity, type Finding, isFault } from '../rules/finding.ts'
import { plural, truncate } from '../text.ts'
import { foldRecording, type ThreadFold } from '../turn/thread-fold.ts'
import type { Turn } from '../turn/turn.ts'
import type { TurnFold } from '../turn/turn-fold.ts'
import { checksHeading, endingOf, turnsHeading } from './heading.ts'
import { codeBlock, codeSpan, prose } from './markdown.ts'
import { positionsAt } from './positions-at.ts'
import type { ReportCheck, ReportData } from './report-data.ts'

const ROWS_AROUND = 2
const MAX_TURNS = 10
const MAX_EXCERPTS = 5
const MAX_MODEL_CALLS = 10

/** Markdown to paste into an issue: the turns that went wrong, or else the last one. */
export function markdownSummary(
  recording: RecordingSource,
  thread = foldRecording(recording),
): string {
  const heading = `## Turnscope: ${turnsHeading(thread.turns).text}`
  return `${[heading, ...threadSections(recording, thread)].join('\n\n')}\n`
}

/** The Markdown summary of a check or a scenario: its results, then one of its threads. */
export function checksSummary(report: ReportData, recording?: RecordingSource): string {
  const heading = checksHeading(report).map(({ text }) => text)
  return `${[
    `## Turnscope: ${heading.join(', ')}`,
    ...(report.title ? [codeSpan(report.title)] : []),
    ...report.checks.filter(({ verdict }) => verdict === 'fail').map(failedCheckText),
    ...(recording ? threadSections(recording, foldRecording(recording)) : []),
  ].join('\n\n')}\n`
}

function failedCheckText({ id, title, group, detail, fix }: ReportCheck): string {
  const name = [group, title ?? id].filter(Boolean).join(': ')
  return `**failed** ${codeSpan(name)}: ${prose(detail)}${fix ? `\n\n> Fix: ${prose(fix)}` : ''}`
}

function threadSections(recording: RecordingSource, thread: ThreadFold): string[] {
  const { agent } = thread.header
  const faulty = thread.turns.filter(
    (turn) =>
      endingOf(turn) === 'failed' || [...turn.findings, ...turn.clientFindings].some(isFault),
  )
  const shown = faulty.length > 0 ? faulty.slice(0, MAX_TURNS) : thread.turns.slice(-1)
  const around = (turn: TurnFold): number[] =>
    faultyRows(turn).flatMap((row) =>
      Array.from({ length: 2 * ROWS_AROUND + 1 }, (_, step) => row - ROWS_AROUND + step),
    )
  const rows = positionsAt(
    recording,
    new Map(faulty.slice(0, MAX_TURNS).map((turn) => [turn.number, around(turn)])),
  )
  const left = faulty.length - MAX_TURNS
  return [
    `Thread ${codeSpan(thread.title)}, with ${codeSpan(agent.name)}${agent.url && ` at ${codeSpan(agent.url)}`}.`,
    ...shown.flatMap((turn) => turnSection(turn, rows.get(turn.number) ?? [])),
    ...(left > 0 ? [`${plural(left, 'more turn')} went wrong too.`] : []),
  ]
}

/** If the turn has no error or warning, returns its last row. */
function faultyRows({ findings, position }: TurnFold): number[] {
  const faults = findings.filter(isFault).toSorted(bySeverity)
  return faults.length > 0 ? faults.slice(0, MAX_EXCERPTS).map(({ row }) => row) : [position.index]
}

function turnSection(turn: TurnFold, rows: LabelledPosition[]): string[] {
  return [
    `### Turn ${turn.number}: ${endingOf(turn)}`,
    factsOf(turn)
      .map(([name, value]) => `- ${name}: ${value}`)
      .join('\n'),
    ...modelSection(turn.model.calls),
    ...turn.findings.toSorted(bySeverity).map(findingText),
    ...(turn.clientFindings.length > 0
      ? ["These are the client's, not the agent's:", ...turn.clientFindings.map(findingText)]
      : []),
    ...(rows.length > 0
      ? ['Frames around the fault:', codeBlock(excerpt(rows, faultyRows(turn)))]
      : []),
  ]
}

function factsOf({ request, head, close, error, frameCount }: Turn): string[][] {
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
    [
      'Response',
      `${status}${frames}${close && !request.imported ? `, closed after ${formatDuration(close.t)}` : ''}`,
    ],
    ...(error ? [['Error', codeSpan(truncate(error.message, 300))]] : []),
    ...(error?.code ? [['Error code', codeSpan(truncate(error.code, 80))]] : []),
  ]
}

function modelSection(calls: readonly ModelCall[]): string[] {
  if (calls.length === 0) return []
  const shown = calls.slice(-MAX_MODEL_CALLS)
  const skipped = calls.length - shown.length
  return [
    `${plural(calls.length, 'model call')}${skipped > 0 ? `, of which the last ${shown.length}` : ''}:`,
    shown.map((call, index) => `${skipped + index + 1}. ${modelCallText(call)}`).join('\n'),
  ]
}

function modelCallText(call: ModelCall): string {
  const { request, firstTokenAt, close } = call
  const times = [
    `at ${formatDuration(request.t)}`,
    firstTokenAt !== null && `first token after ${formatDuration(firstTokenAt - request.t)}`,
    close ? `ended after ${formatDuration(close.t - request.t)}` : 'still open',
  ]
  const ending = close ? `: ${codeSpan(truncate(describeEnding(call), 300))}` : ''
  return `${codeSpan(describeRequest(call))} ${times.filter(Boolean).join(', ')}${ending}`
}

function findingText({ rule, severity, basis, frame, t, count, message, fix }: Finding): string {
  const where = frame === null ? `at ${formatDuration(t)}` : `frame ${frame}`
  const facts = [basis, where, ...(count > 1 ? [plural(count, 'time')] : [])].join(', ')
  return `**${severity}** \`${rule}\` (${facts}): ${prose(message)}\n\n> Fix: ${prose(fix)}`
}

function excerpt(shown: LabelledPosition[], places: number[]): string {
  return shown
    .flatMap((row, at) => {
      const skips = at > 0 && row.index > (shown[at - 1]?.index ?? 0) + 1
      return [...(skips ? ['  …'] : []), rowLine(row, places.includes(row.index))]
    })
    .join('\n')
}

function rowLine({ frame, t, type, raw }: LabelledPosition, isFaulty: boolean): string {
  const text = truncate(frame === null ? `${type}: ${raw}` : raw, 300).replace(/\r?\n/g, '↵')
  const number = frame === null ? '' : `#${frame}`
  return `${isFaulty ? '>' : ' '} ${number.padEnd(5)} ${formatDuration(t).padStart(8)}  ${text}`
}
