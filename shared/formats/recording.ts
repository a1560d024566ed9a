import type { z } from 'zod'
import { SIZE_LIMITS } from '../contract/limits.ts'
import { InputError } from '../input-error.ts'
import { isJsonObject, nestsDeeperThan, parseJson } from '../json.ts'
import { listOf } from '../text.ts'
import {
  createEntrySchema,
  createHeaderSchema,
  type Entry,
  RECORDING_VERSION,
  type RecordingHeader,
} from './entries.ts'

export interface Recording {
  header: RecordingHeader
  entries: Entry[]
}

export interface ParsedRecording extends Recording {
  /** What was skipped, and why. */
  notices: string[]
}

/** A request may hold a state that patches have made deeper than any one frame. */
const DEEPEST_ENTRY = 4 * SIZE_LIMITS.nesting

let headerSchema: z.ZodType<RecordingHeader> | undefined
let entrySchema: z.ZodType<Entry> | undefined

/** `opening` is the start of a file. */
export function opensRecording(opening: string): boolean {
  return /^\s*\{[^\n]*"format":\s*"turnscope-recording"/.test(opening)
}

export function parseHeader(line: string): RecordingHeader {
  const header = parseJson(line.trim())
  if (!isJsonObject(header) || header.format !== 'turnscope-recording') {
    throw new InputError(
      'This is no Turnscope recording: its first line does not name that format.',
    )
  }
  if (typeof header.version === 'number' && header.version > RECORDING_VERSION) {
    throw new InputError(
      `This recording has format version ${header.version}, and this Turnscope reads up to version ${RECORDING_VERSION}. Update Turnscope to open it.`,
    )
  }
  headerSchema ??= createHeaderSchema()
  const { data, error } = headerSchema.safeParse(header)
  if (data) return data
  throw new InputError(
    `The recording's first line is damaged at "${error.issues[0]?.path.join('.')}".`,
  )
}

function parseEntry(line: string): Entry {
  const entry = parseJson(line)
  if (!isJsonObject(entry)) throw new InputError('The line holds no JSON object.')
  // Nearly every line is a chunk, and a schema would take longer than parsing it.
  const { kind, text, turn, t } = entry
  if (kind === 'chunk' && typeof text === 'string' && typeof turn === 'number' && isTime(t)) {
    return { kind, turn, t, text }
  }
  entrySchema ??= createEntrySchema()
  const parsed = nestsDeeperThan(DEEPEST_ENTRY, line)
    ? undefined
    : entrySchema.safeParse(entry).data
  if (!parsed) throw new InputError('The line is no entry of a recording.')
  return parsed
}

/** For a log that is being followed: a damaged line costs that line, not the thread. */
export function entryOrNull(line: string): Entry | null {
  try {
    return parseEntry(line)
  } catch (error) {
    if (error instanceof InputError) return null
    throw error
  }
}

function isTime(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && Number.isFinite(value)
}

/** Keeps all that can be read: a damaged line costs a notice, not the recording. */
export function parseRecording(text: string): ParsedRecording {
  const lines = text.trimEnd().split('\n')
  const first = Math.max(
    0,
    lines.findIndex((line) => line.trim() !== ''),
  )
  const header = parseHeader(lines[first] ?? '')
  const entries: Entry[] = []
  const damaged: number[] = []
  let turns = 0
  for (let index = first + 1; index < lines.length; index++) {
    const line = lines[index] ?? ''
    try {
      const entry = parseEntry(line)
      if (entry.kind === 'request' && entry.turn === turns + 1) turns++
      else if (entry.kind === 'request' || (entry.kind !== 'title' && entry.turn > turns)) {
        throw new InputError('The line belongs to a turn whose request is missing.')
      }
      entries.push(entry)
    } catch {
      if (line.trim() !== '') damaged.push(index + 1)
    }
  }
  return { header, entries, notices: noticesFor(damaged, lines.length) }
}

function noticesFor(damaged: number[], lastLine: number): string[] {
  const inside = damaged.filter((line) => line !== lastLine).map(String)
  const notices: string[] = []
  if (inside.length > 0) {
    const which = inside.length === 1 ? `Line ${inside[0]} is` : `Lines ${listOf(inside)} are`
    notices.push(
      `${which} damaged and skipped. Findings may come from that gap and not from the agent.`,
    )
  }
  if (inside.length < damaged.length) {
    notices.push(`The last line (${lastLine}) is torn, as after a crash, and was skipped.`)
  }
  return notices
}

export function serializeRecording({ header, entries }: Recording): string {
  return [header, ...entries].map((line) => `${JSON.stringify(line)}\n`).join('')
}
