import { PROFILES } from '../contract/profiles.ts'
import type { Entry, RecordingHeader, RequestEntry } from '../formats/entries.ts'
import type { Recording } from '../formats/recording.ts'
import { truncate } from '../text.ts'
import { linkSecrets } from './links.ts'
import { TurnFold } from './turn-fold.ts'
import type { ThreadView } from './view.ts'

/** Folds a thread's log, entry by entry. The live view, a reopened thread and `lint` all use it. */
export class ThreadFold implements ThreadView {
  version = 0
  readonly turns: TurnFold[] = []
  private givenTitle: string | null = null
  private readonly links = new Map<string, string>()

  /**
   * A `sparse` fold gives the same verdict in a fraction of the memory, but cannot feed a timeline:
   * of a run of deltas it keeps only the first row, and those with a finding.
   */
  constructor(
    readonly header: RecordingHeader,
    private readonly sparse = false,
  ) {}

  get title(): string {
    const first = this.turns[0]?.request
    const opening = first?.text.trim() || first?.attachments[0]?.name || 'New thread'
    return this.givenTitle ?? truncate(opening, 80).replace(/\s+/g, ' ')
  }

  push(entry: Entry): void {
    this.version++
    if (entry.kind === 'title') this.givenTitle = entry.title
    else if (entry.kind !== 'request') this.turns[entry.turn - 1]?.push(entry)
    else if (entry.turn === this.turns.length + 1) this.open(entry)
  }

  private open(request: RequestEntry): void {
    for (const [secret, name] of linkSecrets(request.attachments)) this.links.set(secret, name)
    const { action } = request
    const parent = this.turns[(request.parent ?? 0) - 1] ?? null
    const other = 'of' in action ? this.turns[action.of - 1] : undefined
    // A replayed run sends its patches again, and they were made for the state before it.
    const replayed = action.type === 'resend' && action.sameRunId ? other : undefined
    if (action.type === 'send' && PROFILES[request.settings.profile].abandonsPauses)
      parent?.abandonPauses()
    this.turns.push(
      new TurnFold(request, {
        parent,
        resumed:
          (action.type === 'resume' ? other : action.type === 'resend' && other?.resumed) || null,
        // Where the request carries a state, that is what the agent patches.
        initialState:
          request.body.state ??
          (replayed ? replayed.data.initialState : parent ? parent.data.state : {}),
        links: this.links,
        sparse: this.sparse,
      }),
    )
  }
}

export function foldRecording({ header, entries }: Recording, { sparse = false } = {}): ThreadFold {
  const thread = new ThreadFold(header, sparse)
  for (const entry of entries) thread.push(entry)
  return thread
}
