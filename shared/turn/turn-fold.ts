import type { Conclusion, ConversationReader, Profile } from '../contract/profile.ts'
import { PROFILES } from '../contract/profiles.ts'
import { opensStream } from '../contract/response.ts'
import type {
  ChunkEntry,
  CloseEntry,
  HeadEntry,
  Outcome,
  Phase,
  RequestEntry,
  TurnEntry,
} from '../formats/entries.ts'
import type { Json } from '../json.ts'
import type { Finding } from '../rules/finding.ts'
import { Judge } from '../rules/judge.ts'
import { BodyDecoder } from '../stream/body-decoder.ts'
import { DataTrack } from './data-track.ts'
import { applyReply } from './pauses.ts'
import { appendRow, labelOf } from './rows.ts'
import { StreamFold } from './stream-fold.ts'
import { Transcript } from './transcript.ts'
import type { Block, Pause, PhaseChange, Row, StreamMarks, TurnData, TurnView } from './view.ts'

/** What a turn takes over from the rest of its thread. */
export interface TurnSetting {
  parent: TurnView | null
  resumed: TurnView | null
  initialState: Json
  links: ReadonlyMap<string, string>
  sparse?: boolean
}

const MOST_UNJUDGED_CHARACTERS = 64 * 1024

export class TurnFold implements TurnView {
  version = 0
  readonly number: number
  readonly parent: TurnView | null
  readonly resumed: TurnView | null
  readonly events: TurnEntry[] = []
  readonly rows: Row[] = []
  readonly phases: PhaseChange[] = []
  readonly data: DataTrack
  head: HeadEntry | null = null
  close: CloseEntry | null = null
  outcome: Outcome | null = null
  pauses: Pause[] = []
  unjudgedBody: string | null = null
  private readonly profile: Profile
  private readonly earlierCalls: Map<string, Block>
  private readonly transcript: Transcript
  private readonly conversation: ConversationReader | null
  private readonly judge: Judge
  private readonly stream: StreamFold
  private unjudgedDecoder: BodyDecoder | null = null

  constructor(
    readonly request: RequestEntry,
    { parent, resumed, initialState, links, sparse = false }: TurnSetting,
  ) {
    this.number = request.turn
    this.parent = parent
    this.resumed = resumed
    const profile = PROFILES[request.settings.profile]
    this.profile = profile
    const passedOver = parent?.pauses.some(({ abandoned }) => abandoned) ? parent : null
    this.earlierCalls = callsBefore(resumed ?? passedOver)
    this.data = new DataTrack(initialState, profile.stateKeys, (id) => activityBefore(parent, id))
    this.transcript = new Transcript(this.earlierCalls, profile.reopensBlocks)
    this.judge = new Judge({ turn: this, profile, earlierCalls: this.earlierCalls, links })
    this.conversation = profile.createConversation(request)
    const { rows, judge, transcript, conversation, data } = this
    this.stream = new StreamFold({
      profile,
      request,
      rows,
      judge,
      transcript,
      conversation,
      data,
      sparse,
    })
    this.push(request)
  }

  get blocks(): Block[] {
    return this.transcript.blocks
  }

  get plainBlocks(): boolean {
    return this.transcript.plain
  }

  get findings(): Finding[] {
    return this.judge.findings
  }

  get answer(): string | null {
    return this.transcript.lastMessage?.text ?? null
  }

  get messages(): readonly object[] | null {
    return this.conversation?.messages ?? null
  }

  get error(): TurnView['error'] {
    const event = this.stream.terminal?.event
    return event?.op === 'error' ? { message: event.message, code: event.code } : null
  }

  get terminal(): Row | null {
    return this.stream.terminal?.row ?? null
  }

  get awaitsRun(): boolean {
    const event = this.stream.terminal?.event
    return event?.op === 'finish' && event.replayed === true
  }

  get frameCount(): number {
    return this.stream.frameCount
  }

  get marks(): StreamMarks {
    return this.stream.marks
  }

  get oversize(): boolean {
    return this.stream.refused
  }

  dataAt(row?: number): TurnData {
    return this.data.at(row)
  }

  prepareRewind(): boolean {
    return this.data.prepareRewind()
  }

  push(entry: TurnEntry): void {
    this.version++
    if (entry.kind === 'chunk') {
      if (!this.close) this.readChunk(entry)
      return
    }
    if (entry.kind === 'close') {
      if (this.close) return
      this.stream.finish(entry.reason === 'ended')
    }
    this.events.push(entry)
    const label = labelOf(entry)
    if (label) appendRow(this.rows, entry.t, label.origin, label.kind, label.type, label.raw)
    this.apply(entry)
  }

  abandonPauses(): void {
    this.version++
    for (const pause of this.pauses) if (!pause.decision) pause.abandoned = true
  }

  private readChunk(chunk: ChunkEntry): void {
    if (this.unjudgedBody === null) this.stream.chunk(chunk)
    else if (this.unjudgedBody.length < MOST_UNJUDGED_CHARACTERS) {
      this.unjudgedDecoder ??= new BodyDecoder()
      const body = this.unjudgedBody + this.unjudgedDecoder.decode(chunk)
      this.unjudgedBody = body.slice(0, MOST_UNJUDGED_CHARACTERS)
    }
  }

  private apply(entry: TurnEntry): void {
    const { hooks } = this.judge
    switch (entry.kind) {
      case 'request': {
        this.enter('connecting', entry.t)
        for (const hook of hooks.request) hook(entry)
        const type = this.profile.ownFrames.opening
        if (type) appendRow(this.rows, entry.t, 'platform', 'run', type, JSON.stringify({ type }))
        break
      }
      case 'head':
        this.head = entry
        if (!opensStream(entry)) this.unjudgedBody = ''
        for (const hook of hooks.head) hook(entry)
        break
      case 'phase':
        if (!this.close) this.enter(entry.phase, entry.t)
        break
      case 'limit':
        for (const hook of hooks.limit) hook(entry)
        break
      case 'download':
        for (const hook of hooks.download) hook(entry)
        break
      case 'close':
        this.settle(entry)
        break
      case 'policy': {
        const pause = this.pauseOf(entry.interruptId)
        if (pause) pause.policy = { ask: entry.ask, setting: entry.setting }
        break
      }
      case 'reply': {
        const pause = this.pauseOf(entry.interruptId)
        if (pause) applyReply(pause, entry)
        break
      }
    }
  }

  private pauseOf(interruptId: string): Pause | undefined {
    return this.pauses.find((pause) => pause.interruptId === interruptId)
  }

  private settle(close: CloseEntry): void {
    this.close = close
    this.transcript.closeAll(this.rows[this.rows.length - 1] as Row)
    const { outcome, pauses } = this.conclude(close)
    this.outcome = outcome
    this.pauses = pauses
    this.enter(outcome, close.t)
    for (const hook of this.judge.hooks.close) hook(close)
  }

  private conclude(close: CloseEntry): Conclusion {
    const event = this.stream.terminal?.event
    const { fatalRules } = this.profile
    const rejected = this.findings.some(
      ({ rule, severity }) => severity === 'error' && fatalRules.has(rule),
    )
    if (this.awaitsRun && close.reason === 'stopped') return { outcome: 'stopped', pauses: [] }
    if (event?.op === 'finish' && !rejected) {
      const calls = new Map(this.earlierCalls)
      for (const block of this.blocks) if (block.kind === 'tool') calls.set(block.id, block)
      return this.profile.conclude(event, [...calls.values()], this.request)
    }
    return { outcome: !event && close.reason === 'stopped' ? 'stopped' : 'failed', pauses: [] }
  }

  private enter(phase: Phase, t: number): void {
    if (this.phases.at(-1)?.phase === phase) return
    // The machine hears of a frame only after the whole chunk that held it.
    const cause =
      phase === 'streaming' ? this.stream.firstFrame : phase === 'closing' && this.terminal
    this.phases.push({ phase, t, row: cause ? cause.index : this.rows.length - 1 })
  }
}

function activityBefore(parent: TurnView | null, id: string): Json | undefined {
  for (let turn = parent; turn; turn = turn.parent) {
    const activity = turn.dataAt().activities.find((activity) => activity.id === id)
    if (activity) return activity.content
  }
  return undefined
}

/** A call may wait through several pauses, such as an approval and then a sign-in. */
function callsBefore(resumed: TurnView | null): Map<string, Block> {
  const calls = new Map<string, Block>()
  for (let turn = resumed; turn; turn = turn.resumed) {
    for (const block of turn.blocks) {
      if (block.kind === 'tool' && !calls.has(block.id)) calls.set(block.id, block)
    }
  }
  return calls
}
