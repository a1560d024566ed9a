import { countWhile } from '../binary-search.ts'
import { formatDuration } from '../duration.ts'
import type { WindowPhases } from '../formats/entries.ts'
import { truncate } from '../text.ts'
import type { Block } from '../transcript/blocks.ts'
import type { TurnView } from './view.ts'

export interface TimedPhase {
  name: string
  ms: number
  /** Where its bar starts: 0 for a moment, which counts from the request, and for a total. */
  from: number
  shape: 'moment' | 'length'
}

export interface TimingPart {
  part: 'agent' | 'platform' | 'window'
  /** Empty where the part has reported nothing. */
  phases: TimedPhase[]
}

type Measured = [name: string, ms: number | null | undefined, from?: number]

/** A measure with a start is a length. What did not happen is left out. */
function phasesOf(measures: Measured[]): TimedPhase[] {
  return measures.flatMap(([name, ms, from]) =>
    ms == null
      ? []
      : { name, ms, from: from ?? 0, shape: from === undefined ? 'moment' : 'length' },
  )
}

export function timingOf(turn: TurnView): TimingPart[] {
  const { marks } = turn
  const timings = turn.events.filter((entry) => entry.kind === 'timing')
  const store = timings.findLast((entry) => entry.part === 'store')
  const shown = timings.find((entry) => entry.part === 'window')
  const silence = longestSilence(turn)
  // The frame does not say whether a figure is a moment or a length, so each is drawn from zero.
  const agent = Object.entries(marks.agentPhases ?? {}).map(([name, ms]): Measured => [name, ms, 0])
  return [
    { part: 'agent', phases: phasesOf(agent) },
    {
      part: 'platform',
      phases: phasesOf([
        ['request sent', turn.events.find((entry) => entry.kind === 'sent')?.t],
        ['headers', turn.head?.t],
        ['first frame', marks.firstFrame],
        ['first text', marks.firstText],
        ['longest silence', silence && silence.to - silence.from, silence?.from],
        ['terminal frame', turn.terminal?.t],
        ['closed', turn.close?.t],
        ['storing', store?.totalMs, 0],
        ['slowest write', store?.slowestMs, 0],
      ]),
    },
    { part: 'window', phases: shown ? windowPhases(shown.phases, turn) : [] },
  ]
}

function windowPhases(seen: WindowPhases, { marks, close }: TurnView): TimedPhase[] {
  const lags = [
    [marks.firstByte, seen.firstChunk],
    [marks.firstText, seen.firstPaint ?? seen.firstText],
    [close?.t, seen.end],
  ].flatMap(([from, to]) =>
    from == null || to == null ? [] : { from, ms: Math.max(0, to - from) },
  )
  const [worst] = lags.sort((a, b) => b.ms - a.ms)
  return phasesOf([
    ['first chunk received', seen.firstChunk],
    ['first text received', seen.firstText],
    ['first paint', seen.firstPaint],
    ['end', seen.end],
    ['lag behind the platform', worst?.ms, worst?.from],
  ])
}

/** The fold counts silences between reads; the last one ends with the close instead. */
function longestSilence({ marks, close, rows }: TurnView): { from: number; to: number } | null {
  const between = marks.longestSilence
  if (!close) return between
  const last = rows.findLast((row) => row.origin === 'agent' && row.kind !== 'download')
  const closing = { from: last?.t ?? 0, to: close.t }
  return between && between.to - between.from >= closing.to - closing.from ? between : closing
}

/** Below this, no phase is worth blaming. */
const QUICK_MS = 100
/** Connecting and opening a stream can take this long with no model in it. */
const PROMPT_START_MS = 500
/** Only the latest blocks of a stretch are weighed, so that a huge turn costs no more. */
const MOST_BLOCKS_WEIGHED = 200

/** One sentence that names the longest stretch of the turn, and what it likely means. */
export function whereTimeWent(turn: TurnView): string {
  if (turn.request.action.type === 'capture') return 'A capture has no times.'
  const { firstFrame, firstText } = turn.marks
  const total = turn.close?.t ?? turn.rows.at(-1)?.t ?? 0
  const whole = formatDuration(total)
  if (firstFrame === null) {
    if (!turn.close) return 'No frame has come yet.'
    const awaited = turn.head ? 'a first frame' : 'a response'
    return `All ${whole} went into waiting for ${awaited}, and none came that could be read.`
  }
  if (turn.close && total < QUICK_MS) return `The whole turn took ${whole}, so nothing held it up.`

  const ended = turn.terminal?.t ?? total
  const spoke = firstText ?? ended
  const stretches: [ms: number, explain: () => string][] = [
    [
      firstFrame,
      () =>
        `passed before the first frame, ${firstFrame < PROMPT_START_MS ? 'which is still a prompt start' : 'which usually means that the model was called before anything was sent'}`,
    ],
    [
      spoke - firstFrame,
      () =>
        `passed between the first frame and ${firstText === null ? (turn.close ? 'the end, with no text' : 'now') : 'the first text'}, ${
          blame(turn, firstFrame, spoke) ?? 'which usually means reasoning or a tool call'
        }`,
    ],
    [
      ended - spoke,
      () =>
        `came after the first text, ${blame(turn, spoke, ended) ?? 'while the answer streamed'}`,
    ],
    [total - ended, () => 'passed after the terminal frame, before the connection closed'],
  ]
  const [ms, explain] = stretches.reduce((a, b) => (b[0] > a[0] ? b : a))
  return `Of ${whole}${turn.close ? '' : ' so far'}, ${formatDuration(ms)} ${explain()}.`
}

/** Names the work that filled at least half of a stretch, or else a silence that did. */
function blame(turn: TurnView, from: number, to: number): string | null {
  const overlap = (start: number, end: number): number => Math.min(end, to) - Math.max(start, from)
  const lasted = (block: Block): number =>
    overlap(block.start.t, (block.result?.at ?? block.end)?.t ?? to)
  const begun = countWhile(turn.blocks, (block) => block.start.t <= to)
  // The shortest is the most telling: a step usually wraps the call that took the time.
  const [culprit] = turn.blocks
    .slice(Math.max(0, begun - MOST_BLOCKS_WEIGHED), begun)
    .filter((block) => block.kind !== 'text' && lasted(block) >= (to - from) / 2)
    .filter((block) => !wrapsText(block, turn, from))
    .sort((a, b) => lasted(a) - lasted(b))
  if (culprit?.kind === 'reasoning') return 'mostly in reasoning'
  if (culprit) {
    const noun = culprit.kind === 'tool' ? 'tool call' : culprit.kind
    return `mostly in the ${noun} ${truncate(culprit.name || culprit.id, 48)}`
  }
  const silence = longestSilence(turn)
  const silent = silence ? overlap(silence.from, silence.to) : 0
  return silent >= (to - from) / 2 ? `with ${formatDuration(silent)} of it in one silence` : null
}

/** A step that was open when the text began says nothing of why the text took long. */
function wrapsText(block: Block, { marks }: TurnView, from: number): boolean {
  return block.kind === 'step' && from === marks.firstText && block.start.t <= from
}
