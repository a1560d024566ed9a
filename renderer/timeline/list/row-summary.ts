import { isJsonObject } from '../../../shared/json.ts'
import { asExactText, parseExact } from '../../../shared/long-integers.ts'
import { truncate } from '../../../shared/text.ts'
import { isDelta, type Row } from '../../../shared/timeline/view.ts'

const LONGEST = 240
/** A larger frame is shown unparsed, because parsing it on each scroll would be slow. */
const LONGEST_PARSED = 20_000

/** Fields that have their own column, or are the same in every frame. */
const LEFT_OUT =
  /^(type|messageId|toolCallId|stepId|role|event_id|run_id|runId|threadId|timestamp)$/

/** A one-line summary of a row, or of a group of deltas from `first` to `last`. */
export function summaryOf(first: Row, last: Row): string {
  return truncate(contentOf(first, last), LONGEST).replace(/\r\n|[\r\n]/g, '↵')
}

function contentOf(first: Row, last: Row): string {
  if (isDelta(first) && first.block) return first.block.text.slice(first.textStart, last.textEnd)
  if (first.origin === 'process' || first.origin === 'model') return last.raw
  const parses = first.kind !== 'unread' && first.raw.length <= LONGEST_PARSED
  const frame = parses ? parseExact(first.raw) : undefined
  if (!isJsonObject(frame)) return first.raw
  return Object.entries(frame)
    .filter(([key, value]) => !LEFT_OUT.test(key) && value !== null && value !== first.id)
    .map(([key, value], _, all) =>
      all.length > 1 ? `${key}: ${asExactText(value)}` : asExactText(value),
    )
    .join(' · ')
}
