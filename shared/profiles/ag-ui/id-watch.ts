import type { Message } from '@ag-ui/core'
import { quote } from '../../text.ts'
import type { Fields } from '../fields.ts'
import type { Frame } from './frame-types.ts'

/** Finds ids that come back in a way that a client takes otherwise than the agent may think. */
export class IdWatch {
  private readonly roles = new Map<string, string>()
  private readonly endedCalls = new Set<string>()
  private readonly earlierIds: ReadonlySet<string>

  constructor(history: readonly Message[]) {
    this.earlierIds = new Set(history.map(({ id }) => id))
  }

  check(frame: Frame, fields: Fields): void {
    switch (frame.type) {
      case 'TEXT_MESSAGE_START':
        this.useId(frame.messageId, frame.role ?? 'assistant', fields)
        break
      case 'REASONING_MESSAGE_START':
        this.useId(frame.messageId, 'reasoning', fields)
        break
      case 'ACTIVITY_SNAPSHOT':
        this.useId(frame.messageId, 'activity', fields)
        break
      case 'TOOL_CALL_RESULT':
        this.useId(frame.messageId, 'tool', fields)
        break
      case 'TOOL_CALL_START':
        if (this.endedCalls.has(frame.toolCallId))
          fields.remark({
            rule: 'call-reopened',
            message: `The tool call ${quote(frame.toolCallId, 48)} is started again after its end. By the specification its arguments go on, but \`@ag-ui/client\` replaces them.`,
          })
        break
      case 'TOOL_CALL_END':
        this.endedCalls.add(frame.toolCallId)
    }
  }

  private useId(id: string, role: string, fields: Fields): void {
    const first = this.roles.get(id)
    if (fields.problems || first === role) return
    if (first !== undefined) {
      fields.remark({
        rule: 'message-id-reused',
        message: `The id ${quote(id, 48)} is that of a message in the role \`${first}\`, and now of one in the role \`${role}\`.`,
      })
      return
    }
    this.roles.set(id, role)
    if (!this.earlierIds.has(id)) return
    fields.remark({
      rule: 'message-id-reused',
      cause: 'history',
      severity: 'note',
      message: `The id ${quote(id, 48)} is that of a message in an earlier turn, so a client adds to that one and makes no new message.`,
    })
  }
}
