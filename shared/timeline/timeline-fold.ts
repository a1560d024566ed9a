import type { RecordingHeader, RequestEntry, TurnEntry } from '../formats/entries.ts'
import type { Recording } from '../formats/recording.ts'
import type { Block } from '../transcript/blocks.ts'
import type { TurnData } from '../transcript/data-tracker.ts'
import { ThreadFold } from '../turn/thread-fold.ts'
import { type TurnContext, TurnFold } from '../turn/turn-fold.ts'
import { Timeline } from './timeline.ts'
import type { Row, TurnView } from './view.ts'
import { WireLog } from './wire.ts'

const NO_ROWS: readonly Row[] = []

/** A `TurnFold` with a timeline that observes it. */
export class TimelineTurn extends TurnFold implements TurnView {
  readonly rows: readonly Row[]
  private readonly wire: WireLog

  constructor(
    request: RequestEntry,
    context: TurnContext,
    private readonly timeline = new Timeline(),
  ) {
    super(request, context, timeline)
    this.rows = timeline.rows
    this.wire = new WireLog(this.rows)
    const { parent } = this
    const inherited =
      parent?.data.state === context.initialState ? parent.dataAt().state : undefined
    if (inherited !== context.initialState) timeline.history.exactInitialState = inherited
  }

  override push(entry: TurnEntry): void {
    super.push(entry)
    if (entry.kind === 'chunk' && !this.close) this.wire.add(entry)
  }

  wireText(row: Row): string | null {
    return this.wire.textOf(row)
  }

  deltasOf(block: Block): readonly Row[] {
    return this.timeline.deltas.get(block) ?? NO_ROWS
  }

  dataAt(row = Number.POSITIVE_INFINITY): TurnData {
    return this.timeline.history.at(row, () => this.data)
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
