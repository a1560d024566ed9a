import { PROFILE_IDS, type ProfileId } from '../contract/profile-id.ts'
import type { Entry, RecordingHeader, RequestEntry } from './entries.ts'
import { unknownRequest } from './unknown-request.ts'

/** The shortest possible request line. It bounds the number of turns lost in damaged lines. */
const MIN_REQUEST_LENGTH = 200

/**
 * Reads the lines of a recording, and marks each run of damaged lines with a `gap` entry. The entry
 * is added at the next good line, because that line shows whether a request was lost.
 */
export class GapMarker {
  private latest: RequestEntry | null = null
  private closed = false
  private t = 0
  /** How many requests could fit in the damaged lines since the last good line. */
  private maxLostRequests = 0
  private profile: ProfileId | undefined

  constructor(private readonly header: RecordingHeader) {}

  /** Returns the entries to fold. For an unreadable line, `entry` is null and none are returned. */
  next(entry: Entry | null, line: string): Entry[] {
    if (entry?.kind === 'title') return [entry]
    const turns = this.latest?.turn ?? 0
    const lost = entry ? entry.turn - turns - (entry.kind === 'request' ? 1 : 0) : 0
    if (!entry || lost > this.maxLostRequests || (entry.kind === 'request' && lost < 0)) {
      this.maxLostRequests += Math.ceil(line.length / MIN_REQUEST_LENGTH)
      this.profile ??= PROFILE_IDS.find((id) => line.includes(`"profile":"${id}"`))
      return []
    }
    if (this.maxLostRequests === 0) return [this.track(entry)]

    const marks: Entry[] = []
    if (turns > 0 && (lost <= 0 || !this.closed))
      marks.push({ kind: 'gap', turn: turns, t: this.t })
    for (let turn = turns + 1; turn <= turns + lost; turn++) {
      marks.push(this.track(this.lostRequest(turn)), { kind: 'gap', turn, t: 0 })
    }
    this.maxLostRequests = 0
    this.profile = undefined
    return [...marks, this.track(entry)]
  }

  private track(entry: Exclude<Entry, { kind: 'title' }>): Entry {
    if (entry.kind === 'request') {
      this.latest = entry
      this.closed = false
    }
    if (entry.turn === this.latest?.turn) {
      this.t = entry.t
      this.closed ||= entry.kind === 'close'
    }
    return entry
  }

  private lostRequest(turn: number): RequestEntry {
    const { latest, header } = this
    const profile = this.profile ?? latest?.settings.profile ?? 'eos'
    return {
      ...unknownRequest({ profile, production: false, rules: {} }),
      turn,
      at: latest?.at ?? header.createdAt,
      parent: latest?.turn ?? null,
      threadId: latest?.threadId ?? header.threadId,
      action: { type: 'lost' },
    }
  }
}
