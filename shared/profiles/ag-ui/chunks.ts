import type { Fields } from '../fields.ts'
import { type Frame, type FrameOf, type FrameType, subagentOf } from './frame-types.ts'

type Chunk = FrameOf<'TEXT_MESSAGE_CHUNK' | 'TOOL_CALL_CHUNK' | 'REASONING_MESSAGE_CHUNK'>
type Values = Record<string, unknown>

interface Form {
  id: 'messageId' | 'toolCallId'
  start: FrameType
  content: FrameType
  end: FrameType
  /** The fields that the first chunk sets, each with its default value. */
  settles: Values
}

const FORMS: Partial<Record<FrameType, Form>> = {
  TEXT_MESSAGE_CHUNK: {
    id: 'messageId',
    start: 'TEXT_MESSAGE_START',
    content: 'TEXT_MESSAGE_CONTENT',
    end: 'TEXT_MESSAGE_END',
    settles: { role: 'assistant', name: undefined },
  },
  TOOL_CALL_CHUNK: {
    id: 'toolCallId',
    start: 'TOOL_CALL_START',
    content: 'TOOL_CALL_ARGS',
    end: 'TOOL_CALL_END',
    settles: { toolCallName: undefined, parentMessageId: undefined },
  },
  REASONING_MESSAGE_CHUNK: {
    id: 'messageId',
    start: 'REASONING_MESSAGE_START',
    content: 'REASONING_MESSAGE_CONTENT',
    end: 'REASONING_MESSAGE_END',
    settles: {},
  },
}

const ENDS_EVERY_LANE = new Set(['RUN_STARTED', 'RUN_FINISHED', 'RUN_ERROR', 'MESSAGES_SNAPSHOT'])
const ENDS_NO_LANE = new Set([
  'RAW',
  'ACTIVITY_SNAPSHOT',
  'ACTIVITY_DELTA',
  'REASONING_ENCRYPTED_VALUE',
  'SUBAGENT_STARTED',
])

/** The item that the agent, or one subagent, is sending in chunks. */
interface OpenItem {
  owner: string | undefined
  form: Form
  id: string
  settled: Values
}

/** Expands chunk frames into the start, content and end that they stand for. */
export class Chunks {
  private readonly lanes = new Map<string | undefined, OpenItem>()
  private readonly byId = new Map(
    Object.values(FORMS).map((form) => [form, new Map<unknown, OpenItem>()]),
  )

  expand(frame: Frame, fields: Fields): Frame[] {
    const form = FORMS[frame.type]
    if (form) return this.chunk(frame as Chunk, form, fields)
    if (this.lanes.size === 0 || ENDS_NO_LANE.has(frame.type)) return [frame]
    if (ENDS_EVERY_LANE.has(frame.type)) {
      return [...[...this.lanes.keys()].flatMap((owner) => this.close(owner)), frame]
    }
    return this.mixesForms(frame, fields) ? [frame] : [...this.close(subagentOf(frame)), frame]
  }

  /** Repaired by treating the frame as part of the chunked item. */
  private mixesForms(frame: Frame & Values, fields: Fields): boolean {
    const form = Object.values(FORMS).find(
      ({ content, end }) => frame.type === content || frame.type === end,
    )
    const lane = form && this.byId.get(form)?.get(frame[form.id])
    if (!lane) return false
    fields.noteIrregularity({ kind: 'mixed-with-chunks', id: lane.id, endType: lane.form.end })
    if (frame.type === lane.form.end) this.close(lane.owner)
    return true
  }

  private chunk(chunk: Chunk & Values, form: Form, fields: Fields): Frame[] {
    const id = chunk[form.id] as string | undefined
    const lane = this.continued(chunk, form, id, fields)
    if (lane) {
      for (const key in form.settles) this.checkRepeat(chunk, lane, key, fields)
      return [content(chunk, lane)]
    }
    if (id === undefined) {
      if (!fields.lost) fields.note({ cause: 'missing', expected: form.id })
      fields.lost = true
      return []
    }
    const owner = chunk.subagentRunId
    const settled = Object.fromEntries(
      Object.entries(form.settles).map(([key, silence]) => [key, chunk[key] ?? silence]),
    )
    if (chunk.type === 'TOOL_CALL_CHUNK') settled.toolCallName ??= fields.string(TOOL_NAME) ?? ''
    const ended = this.close(owner)
    const opened = { owner, form, id, settled }
    this.lanes.set(owner, opened)
    this.byId.get(form)?.set(id, opened)
    const start = { ...chunk, ...settled, type: form.start } as Frame
    return [...ended, start, content(chunk, opened)]
  }

  private continued(
    chunk: Chunk,
    form: Form,
    id: string | undefined,
    fields: Fields,
  ): OpenItem | undefined {
    const tag = chunk.subagentRunId
    const own = this.lanes.get(tag)
    if (own?.form === form && (id === undefined || id === own.id)) return own
    if (id === undefined && tag !== undefined) return undefined

    const lanes = this.byId.get(form) as Map<unknown, OpenItem>
    const lane = id === undefined ? lanes.values().next().value : lanes.get(id)
    if (id === undefined && lanes.size > 1) {
      fields.noteIrregularity({ kind: 'ambiguous-chunk', idField: form.id, candidates: lanes.size })
    } else if (lane && tag !== undefined) {
      fields.noteIrregularity({
        kind: 'other-owner',
        what: 'chunked item',
        id: lane.id,
        sender: tag,
        owner: lane.owner,
      })
    }
    return lane
  }

  private checkRepeat(chunk: Chunk & Values, lane: OpenItem, key: string, fields: Fields): void {
    const [value, settled] = [chunk[key], lane.settled[key]]
    if (value === undefined || value === settled || settled === '') return
    fields.noteIrregularity({
      kind: 'changed-chunk-field',
      id: lane.id,
      field: key,
      value,
      first: settled,
    })
  }

  private close(owner: string | undefined): Frame[] {
    const lane = this.lanes.get(owner)
    if (!lane) return []
    this.lanes.delete(owner)
    this.byId.get(lane.form)?.delete(lane.id)
    return [{ type: lane.form.end, [lane.form.id]: lane.id, implied: true } as Frame]
  }
}

const TOOL_NAME = { names: ['toolCallName'], mistakenFor: ['toolname', 'name', 'tool'] } as const

function content({ delta = '', metadata }: Chunk, { form, id }: OpenItem): Frame {
  const type = form.content
  return (
    form.id === 'messageId'
      ? { type, messageId: id, delta, metadata }
      : { type, toolCallId: id, delta, metadata }
  ) as Frame
}
