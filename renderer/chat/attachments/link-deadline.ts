import type { SentAttachment } from '../../../shared/formats/entries.ts'
import type { TurnView } from '../../../shared/turn/view.ts'

/** When the link stops working, in wall time: 0 if it never did or was expired by hand. */
export function linkDeadline(
  turns: readonly TurnView[],
  turn: TurnView,
  { id, link }: SentAttachment,
): number {
  const expiredByHand = turns
    .slice(turn.number - 1)
    .some(({ events }) =>
      events.some(
        (event) =>
          event.kind === 'expire' && event.linkTurn === turn.number && event.attachmentId === id,
      ),
    )
  if (expiredByHand || link === 'expired' || link === 'withheld') return 0
  return link === 'valid'
    ? Number.POSITIVE_INFINITY
    : Date.parse(turn.request.at) + link.expiresAfterMs
}
