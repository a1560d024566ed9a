import type { Message } from '@ag-ui/core'
import type { Owner } from '../../events/irregularity.ts'
import type { Fields } from '../fields.ts'
import { callsIn } from './content.ts'
import { type Frame, type FrameOf, subagentOf } from './frame-types.ts'

type IdNamespace = 'message' | 'reasoning' | 'tool call' | 'activity'

/** Who owns each message, call and step of a run, and whether later frames agree. */
export class Owners {
  private readonly owners: Record<IdNamespace, Map<string, Owner>> = {
    message: new Map(),
    reasoning: new Map(),
    'tool call': new Map(),
    activity: new Map(),
  }
  /** The owners that have a step of this name open. */
  private readonly steps = new Map<string, Set<Owner>>()

  /** Returns the owner of what the frame is about. */
  ownerOf(frame: Frame, fields: Fields): Owner {
    const tag = subagentOf(frame)
    switch (frame.type) {
      case 'TEXT_MESSAGE_CONTENT':
      case 'TEXT_MESSAGE_END':
        return this.agree('message', frame.messageId, tag, fields)
      case 'TOOL_CALL_ARGS':
      case 'TOOL_CALL_END':
        return this.agree('tool call', frame.toolCallId, tag, fields)
      case 'REASONING_MESSAGE_CONTENT':
      case 'REASONING_MESSAGE_END':
      case 'REASONING_END':
        return this.agree('reasoning', frame.messageId, tag, fields)
      case 'ACTIVITY_DELTA':
        return this.agree('activity', frame.messageId, tag, fields)
      case 'REASONING_ENCRYPTED_VALUE': {
        const messages = this.owners.message.has(frame.entityId) ? 'message' : 'reasoning'
        return this.agree(
          frame.subtype === 'message' ? messages : 'tool call',
          frame.entityId,
          tag,
          fields,
        )
      }
      case 'TEXT_MESSAGE_START':
        return this.claim('message', frame.messageId, tag, fields)
      case 'REASONING_START':
      case 'REASONING_MESSAGE_START':
        return this.claim('reasoning', frame.messageId, tag, fields)
      case 'TOOL_CALL_START':
        return this.startCall(frame, fields)
      case 'STEP_STARTED':
        this.steps.set(
          frame.stepName,
          (this.steps.get(frame.stepName) ?? new Set<Owner>()).add(tag),
        )
        break
      case 'STEP_FINISHED':
        return this.finishStep(frame.stepName, tag, fields)
      case 'TOOL_CALL_RESULT':
        this.owners.message.set(frame.messageId, tag)
        break
      case 'ACTIVITY_SNAPSHOT':
        if (frame.replace !== false || !this.owners.activity.has(frame.messageId)) {
          this.owners.activity.set(frame.messageId, tag)
        }
        break
      case 'RUN_STARTED':
        this.adopt(frame.input?.messages ?? [])
        break
      case 'MESSAGES_SNAPSHOT':
        this.adopt(frame.messages)
        break
      case 'SUBAGENT_STARTED':
        return frame.parentSubagentRunId
    }
    return tag
  }

  /** A frame with no tag agrees with any owner. */
  private agree(space: IdNamespace, id: string, tag: Owner, fields: Fields): Owner {
    if (tag === undefined) return tag
    const owners = this.owners[space]
    if (owners.has(id) && owners.get(id) !== tag) mismatch(tag, space, id, owners.get(id), fields)
    return tag
  }

  private claim(space: IdNamespace, id: string, tag: Owner, fields: Fields): Owner {
    const owners = this.owners[space]
    if (owners.has(id)) this.agree(space, id, tag, fields)
    else owners.set(id, tag)
    return owners.get(id)
  }

  private startCall(frame: FrameOf<'TOOL_CALL_START'>, fields: Fields): Owner {
    const { toolCallId, parentMessageId: parent, subagentRunId: tag } = frame
    if (parent === undefined || !this.owners.message.has(parent)) {
      return this.claim('tool call', toolCallId, tag, fields)
    }
    const inherited = this.owners.message.get(parent)
    this.agree('message', parent, tag, fields)
    const owner = this.claim('tool call', toolCallId, tag ?? inherited, fields)
    if (tag === undefined && inherited === undefined && owner !== undefined) {
      mismatch(inherited, 'tool call', toolCallId, owner, fields)
    }
    return owner
  }

  /** Repaired by finishing the step of whoever has it open. */
  private finishStep(name: string, tag: Owner, fields: Fields): Owner {
    const open = this.steps.get(name)
    if (!open?.size || open.delete(tag)) return tag
    const [owner] = open
    open.delete(owner)
    mismatch(tag, 'step', name, owner, fields)
    return owner
  }

  private adopt(messages: readonly Message[]): void {
    for (const message of messages) {
      const { role, id, subagentRunId } = message
      this.owners[role === 'reasoning' || role === 'activity' ? role : 'message'].set(
        id,
        subagentRunId,
      )
      for (const call of callsIn(message)) this.owners['tool call'].set(call.id, subagentRunId)
    }
  }
}

function mismatch(sender: Owner, what: string, id: string, owner: Owner, fields: Fields): void {
  fields.noteIrregularity({ kind: 'other-owner', what, id, sender, owner })
}
