import {
  type AgentEvent,
  type FrameReader,
  mayFollow,
  type Reading,
  type TerminalEvent,
} from '../contract/events.ts'
import { SIZE_LIMITS } from '../contract/limits.ts'
import type { ConversationReader, Profile } from '../contract/profile.ts'
import type { ChunkEntry, RequestEntry } from '../formats/entries.ts'
import { isJsonObject, type Json } from '../json.ts'
import type { Judge } from '../rules/judge.ts'
import { BodyDecoder } from '../stream/body-decoder.ts'
import { FrameSplitter, type StreamListener } from '../stream/frame-splitter.ts'
import { isIntact, type WireFrame } from '../stream/wire-frame.ts'
import { formatBytes, plural, truncate } from '../text.ts'
import type { DataTrack } from './data-track.ts'
import { appendRow, dropLaterDelta } from './rows.ts'
import type { Transcript } from './transcript.ts'
import type { Row, StreamMarks } from './view.ts'

export interface StreamParts {
  profile: Profile
  request: RequestEntry
  rows: Row[]
  judge: Judge
  transcript: Transcript
  conversation: ConversationReader | null
  data: DataTrack
  sparse: boolean
}

/** Folds a response body: every frame goes to the rules, and the readable ones to the transcript. */
export class StreamFold implements StreamListener {
  frameCount = 0
  firstFrame: Row | null = null
  terminal: { event: TerminalEvent; row: Row } | null = null
  refused = false
  readonly marks: StreamMarks = {
    firstByte: null,
    firstFrame: null,
    firstText: null,
    longestSilence: null,
    agentPhases: null,
  }
  private readonly decoder = new BodyDecoder()
  private readonly splitter = new FrameSplitter(this)
  private readonly read: FrameReader
  private t = 0
  private characters = 0
  private undecodable = 0
  private heartbeats = 0
  private strayLines = 0
  /** False while reading the rest of a frame that the agent was not given the time to finish. */
  private judging = true

  constructor(private readonly parts: StreamParts) {
    this.read = parts.profile.createReader(parts.request)
  }

  chunk(chunk: ChunkEntry): void {
    const { marks } = this
    const longest = marks.longestSilence
    if (!longest || chunk.t - this.t > longest.to - longest.from) {
      marks.longestSilence = { from: this.t, to: chunk.t }
    }
    marks.firstByte ??= chunk.t
    this.t = chunk.t
    if (this.refused) return

    const text = this.decoder.decode(chunk)
    for (const hook of this.parts.judge.hooks.text) hook(text)
    this.characters += text.length
    if (this.decoder.sawInvalidBytes && 'base64' in chunk) this.undecodable += text.length
    if (this.characters > SIZE_LIMITS.turnBytes) {
      this.oversize(`The turn is larger than ${formatBytes(SIZE_LIMITS.turnBytes)}`)
    } else if (this.undecodable > SIZE_LIMITS.undecodableBytes) {
      this.oversize(
        `More than ${formatBytes(SIZE_LIMITS.undecodableBytes)} of the turn is not UTF-8`,
      )
    } else this.splitter.feed(text, chunk.t)
  }

  /** `endedByAgent` is false where the connection broke or the platform closed it. */
  finish(endedByAgent: boolean): void {
    if (this.refused) return
    this.judging = endedByAgent
    this.splitter.feed(this.decoder.flush(), this.t)
    this.splitter.finish(endedByAgent)
  }

  firstFrameBegan(): void {
    this.marks.firstFrame ??= this.t
  }

  frame(frame: WireFrame): void {
    if (!this.admits(this.frameCount + 1, SIZE_LIMITS.framesPerTurn, 'frame')) return
    const { rows, judge, profile } = this.parts
    if (frame.framing === 'spread-over-lines' && frame.json && profile.joinsDataLines) {
      frame.framing = null
    }
    if (!this.judging && (frame.framing === 'cut' || frame.framing === 'unterminated')) {
      appendRow(rows, this.t, 'agent', 'unread', '(cut off)', frame.raw)
      return
    }

    const reading = frame.json && this.read(frame.json)
    const row = appendRow(
      rows,
      this.t,
      'agent',
      reading?.kind ?? 'unread',
      labelOf(reading),
      frame.raw,
    )
    row.frame = ++this.frameCount
    const event = reading?.events.at(-1)
    if (event && 'id' in event && !(event.op === 'end' && event.implied)) row.id = event.id
    this.firstFrame ??= row
    this.marks.firstFrame ??= this.t

    judge.frame(frame, reading, row)
    if (this.decoder.sawInvalidBytes && frame.json && frame.raw.includes('\ufffd')) {
      for (const hook of judge.hooks.invalidBytes) hook(frame)
    }
    if (!reading || reading.problems || !isIntact(frame)) return
    if (!this.terminal || (profile.severalRuns && mayFollow(this.terminal.event, reading))) {
      this.accept(reading, row)
      if (this.parts.sparse && reading.events.length === 1) dropLaterDelta(rows, row)
    }
  }

  heartbeat(comment: string): void {
    if (!this.admits(++this.heartbeats, SIZE_LIMITS.framesPerTurn, 'heartbeat')) return
    appendRow(this.parts.rows, this.t, 'agent', 'heartbeat', 'heartbeat', `: ${comment}`)
    for (const hook of this.parts.judge.hooks.heartbeat) hook(comment)
  }

  strayLine(line: string, t: number, continuesFrame: boolean): void {
    if (!this.admits(++this.strayLines, SIZE_LIMITS.strayLines, 'stray line')) return
    appendRow(this.parts.rows, t, 'agent', 'unread', '(stray line)', line)
    if (!continuesFrame) for (const hook of this.parts.judge.hooks.strayLine) hook(line)
  }

  oversize(what: string): void {
    if (this.refused) return
    this.refused = true
    appendRow(this.parts.rows, this.t, 'platform', 'http', 'size limit', `${what}.`)
    for (const hook of this.parts.judge.hooks.oversize) hook(what)
  }

  private admits(count: number, most: number, noun: string): boolean {
    if (count > most) this.oversize(`The turn has more than ${plural(most, noun)}`)
    return !this.refused
  }

  private accept(reading: Reading, row: Row): void {
    this.parts.conversation?.accept(reading)
    for (const event of reading.events) this.apply(event, row)
    const type = row.textEnd < 0 && this.parts.profile.ownFrames.after.get(reading.type)
    if (!type) return
    const own = appendRow(
      this.parts.rows,
      row.t,
      'platform',
      row.kind,
      type,
      JSON.stringify({ type }),
    )
    own.id = row.id
  }

  private apply(event: AgentEvent, row: Row): void {
    const { transcript, data, judge } = this.parts
    switch (event.op) {
      case 'delta':
        transcript.delta(event, row)
        if (event.kind === 'text' && row.block) this.marks.firstText ??= row.t
        break
      case 'start':
        transcript.start(event, row)
        break
      case 'end':
        transcript.end(event, row)
        break
      case 'result':
        transcript.result(event, row)
        break
      case 'messages':
        transcript.replace(event, row)
        if (transcript.lastMessage) this.marks.firstText ??= row.t
        break
      case 'run':
        this.terminal = null
        break
      case 'finish':
      case 'error':
        this.terminal = { event, row }
        transcript.closeAll(row)
        break
      default: {
        if (event.op === 'custom' && event.name === 'turn-timing') {
          this.marks.agentPhases = phasesIn(event.value)
        }
        const failure = data.apply(event, row.index)
        if (failure) for (const hook of judge.hooks.patchFailed) hook(event, failure)
      }
    }
  }
}

function labelOf(reading: Reading | null): string {
  return reading ? truncate(reading.type, 64) : '(no JSON)'
}

function phasesIn(value: Json): Record<string, number> | null {
  const phases = Object.entries(isJsonObject(value) ? value : {}).filter(
    (phase): phase is [string, number] => Number.isFinite(phase[1]) && Number(phase[1]) >= 0,
  )
  return phases.length > 0 ? Object.fromEntries(phases) : null
}
