import type { RequestEntry } from '../../formats/entries.ts'
import { listOf, quote } from '../../text.ts'
import type { Fields } from '../fields.ts'
import { toolsIn } from './content.ts'
import type { Frame, FrameOf } from './frame-types.ts'

/** The rules of AG-UI on a run as a whole: its boundaries, its spans and its open calls. */
export class RunWatch {
  /** The tool's name by the id of each call of this run that has no result. */
  readonly unanswered = new Map<string, string>()
  private state: 'unopened' | 'active' | 'closed' = 'unopened'
  private opening: FrameOf<'RUN_STARTED'> | null = null
  private readonly spans = new Set<string>()
  private readonly frontendTools: ReadonlySet<unknown>

  constructor(request: RequestEntry) {
    this.frontendTools = toolsIn(request.body)
  }

  get closed(): boolean {
    return this.state === 'closed'
  }

  /** For every frame of a known type, also one that could not be read. */
  sawType(type: string, fields: Fields): void {
    if (this.state !== 'unopened') return
    this.state = 'active'
    if (type === 'RUN_STARTED' || type === 'RUN_ERROR') return
    fields.remark({
      rule: 'run-started-missing',
      absence: true,
      message: `The stream opens with \`${type}\`, not with \`RUN_STARTED\`.`,
    })
  }

  check(frame: Frame, fields: Fields): void {
    switch (frame.type) {
      case 'TOOL_CALL_START':
        this.unanswered.set(frame.toolCallId, frame.toolCallName)
        break
      case 'TOOL_CALL_RESULT':
        this.answer(frame.toolCallId, fields)
        break
      case 'MESSAGES_SNAPSHOT':
        for (const message of frame.messages)
          if (message.role === 'tool') this.unanswered.delete(message.toolCallId)
        break
      case 'REASONING_START':
      case 'REASONING_END':
        this.span(frame, fields)
        break
      case 'RUN_STARTED':
        this.start(frame, fields)
        break
      case 'RUN_FINISHED':
        this.finish(frame, fields)
        break
      case 'RUN_ERROR':
        this.state = 'closed'
    }
  }

  private start(frame: FrameOf<'RUN_STARTED'>, fields: Fields): void {
    if (this.closed) {
      this.spans.clear()
      this.unanswered.clear()
    } else if (this.opening) {
      fields.remark({
        rule: 'run-started-twice',
        absence: true,
        message: `\`RUN_STARTED\` came while the run ${quote(this.opening.runId, 48)} was still active.`,
      })
    }
    this.state = 'active'
    this.opening = frame
  }

  private finish(frame: FrameOf<'RUN_FINISHED'>, fields: Fields): void {
    this.state = 'closed'
    if (this.spans.size > 0) {
      fields.remark({
        rule: 'unclosed-block',
        absence: true,
        message: `At \`RUN_FINISHED\`, the reasoning span ${listOf([...this.spans].map((id) => quote(id, 48)))} is still open.`,
        fix: 'Send `REASONING_END` before `RUN_FINISHED`.',
      })
    }
    if (fields.problems) return
    this.checkIdentity(frame, fields)
    const { outcome } = frame
    if (outcome?.type === 'success') this.checkPending(outcome.pendingToolCallIds ?? [], fields)
    if (outcome?.type !== 'interrupt') return
    const ids = new Set<string>()
    for (const { id } of outcome.interrupts) {
      if (ids.has(id)) {
        fields.remark({
          rule: 'duplicate-id',
          cause: 'interrupt',
          message: `Two interrupts have the id ${quote(id, 48)}, so no resume can tell them apart.`,
          fix: 'Give each interrupt of a run an id of its own.',
        })
      }
      ids.add(id)
    }
  }

  private checkIdentity(frame: FrameOf<'RUN_FINISHED'>, fields: Fields): void {
    const { opening } = this
    const key = (['threadId', 'runId'] as const).find(
      (key) => opening?.[key] && opening[key] !== frame[key],
    )
    if (opening && key) {
      fields.remark({
        rule: 'run-identity',
        absence: true,
        message: `\`${key}\` is ${quote(opening[key], 48)} on \`RUN_STARTED\`, but ${quote(frame[key], 48)} on \`RUN_FINISHED\`.`,
      })
    }
  }

  private checkPending(named: readonly string[], fields: Fields): void {
    const { unanswered } = this
    if (
      named.length === 0 ||
      (named.length === unanswered.size && named.every((id) => unanswered.has(id)))
    )
      return
    const list = (ids: Iterable<string>): string =>
      listOf([...ids].map((id) => quote(id, 48))) || 'none'
    fields.remark({
      rule: 'pending-calls',
      absence: true,
      message: `\`pendingToolCallIds\` names ${list(named)}, but of the run's calls ${list(unanswered.keys())} had no result.`,
    })
  }

  private answer(callId: string, fields: Fields): void {
    const name = this.unanswered.get(callId)
    this.unanswered.delete(callId)
    if (name === undefined || !this.frontendTools.has(name)) return
    fields.remark({
      rule: 'frontend-tool-answered',
      message: `The agent sent a result for ${quote(name, 48)}, a tool that the request declared as the application's.`,
    })
  }

  private span(
    { type, messageId }: FrameOf<'REASONING_START' | 'REASONING_END'>,
    fields: Fields,
  ): void {
    const span = `reasoning span ${quote(messageId, 48)}`
    if (type === 'REASONING_END') {
      if (this.spans.delete(messageId)) return
      fields.remark({
        rule: 'not-open',
        cause: 'span',
        absence: true,
        message: `\`REASONING_END\` is for the ${span}, which is not open.`,
        fix: 'Open the span with `REASONING_START`, and close it once, under the same `messageId`.',
      })
    } else if (this.spans.has(messageId)) {
      fields.remark({
        rule: 'duplicate-id',
        cause: 'span',
        message: `The ${span} is started again while it is open.`,
      })
    } else this.spans.add(messageId)
  }
}
