import type { RecordingHeader, RequestEntry } from '../formats/entries.ts'
import type { Recording } from '../formats/recording.ts'
import type { Block } from '../transcript/blocks.ts'
import type { TurnData } from '../transcript/data-tracker.ts'
import { ThreadFold } from '../turn/thread-fold.ts'
import { type TurnContext, TurnFold } from '../turn/turn-fold.ts'
import { Timeline } from './timeline.ts'
import type { Row, TurnView } from './view.ts'

const NO_ROWS: readonly Row[] = []

/** The same fold, with a timeline that observes it. */
export class TimelineTurn extends TurnFold implements TurnView {
  readonly rows: readonly Row[]

  constructor(
    request: RequestEntry,
    context: TurnContext,
    private readonly timeline = new Timeline(),
  ) {
    super(request, context, timeline)
    this.rows = timeline.rows
  }

  deltasOf(block: Block): readonly Row[] {
    return this.timeline.deltas.get(block) ?? NO_ROWS
  }

  dataAt(row = Number.POSITIVE_INFINITY): TurnData {
    return this.timeline.history.at(row) ?? this.data
  }
}

export class TimelineThread extends ThreadFold<TimelineTurn> {
  constructor(header: RecordingHeader) {
    super(header, TimelineTurn)
  }
}

export function foldWithTimeline({ header, entries }: Recording): TimelineThread {
  const thread = new TimelineThread(header)
  for (const entry of entries) thread.push(entry)
  return thread
}
