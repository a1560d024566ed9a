import { quote } from '../../../shared/text.ts'
import type { Conversation, SendOptions, Target } from '../api.ts'
import { ApiError } from '../api-error.ts'
import { linkHasExpired } from '../links/link-state.ts'
import type { LiveThread } from './live-thread.ts'
import { turnOf } from './plan.ts'

/** A caller's hold on a thread. Two callers may hold the same thread, each with its own target. */
export function conversationOn(thread: LiveThread, target: () => Target): Conversation {
  const sending = (options: SendOptions = {}): SendOptions & { target: Target } => ({
    ...options,
    target: options.target ?? target(),
  })
  return {
    id: thread.id,
    path: thread.journal.file.path,
    view: thread.view,
    send: async (command, options) => thread.send(command, sending(options)),
    reply: async (command, options) => thread.reply(command, sending(options)),
    settled: () => thread.settled(),
    onChange: (listener) => thread.journal.onChange(listener),

    stop() {
      if (thread.run || !thread.unfinished) return thread.run?.stop()
      throw new ApiError('conflict', 'This turn runs in another Turnscope. Stop it there.')
    },

    expireLink(linkTurn, attachmentId) {
      thread.note((view) => {
        const turn = turnOf(view, linkTurn)
        const attachment = turn.request.attachments.find(
          ({ id, url }) => id === attachmentId && url,
        )
        if (!attachment) {
          throw new ApiError('missing', `Turn ${linkTurn} has no link to ${quote(attachmentId)}.`)
        }
        if (linkHasExpired(view, { turn, attachment })) return null
        return { kind: 'expire', ...thread.stamp(), attachmentId, name: attachment.name, linkTurn }
      })
    },

    noteWindowTiming(number, phases) {
      thread.note((view) => {
        const turn = turnOf(view, number)
        // Of two windows, the first to report counts.
        if (turn.events.some((entry) => entry.kind === 'timing' && entry.part === 'window'))
          return null
        return { kind: 'timing', ...thread.stamp(turn), part: 'window', phases }
      })
    },
  }
}
