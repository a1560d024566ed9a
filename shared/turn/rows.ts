import { headerValue } from '../contract/response.ts'
import { formatDuration } from '../duration.ts'
import type { CloseReason, TurnEntry } from '../formats/entries.ts'
import { asText } from '../json.ts'
import type { Row, RowKind } from './view.ts'

export type RowLabel = Pick<Row, 'origin' | 'kind' | 'type' | 'raw'>

export function appendRow(
  rows: Row[],
  t: number,
  origin: Row['origin'],
  kind: RowKind,
  type: string,
  raw: string,
): Row {
  const row: Row = {
    index: rows.length,
    t: Math.max(t, rows[rows.length - 1]?.t ?? 0),
    frame: null,
    origin,
    kind,
    type,
    id: null,
    raw,
    block: null,
    textEnd: -1,
    findings: null,
    severity: null,
  }
  rows.push(row)
  return row
}

/** Takes back the last row, if all that it does is to go on with the delta before it. */
export function dropLaterDelta(rows: Row[], last: Row): void {
  const before = rows[last.index - 1]
  if (last.textEnd < 0 || last.findings || before?.block !== last.block || before.textEnd < 0)
    return
  rows.pop()
  last.block?.deltas.pop()
}

const CLOSE_SENTENCES: Record<CloseReason, string> = {
  ended: 'The agent ended the response.',
  dropped: 'The connection broke.',
  unreachable: 'No response came.',
  'url-refused': 'The platform refused the address.',
  unavailable: 'The platform refused the turn.',
  stopped: 'The platform closed the connection on Stop.',
  limit: 'The platform closed the connection at a time limit.',
  lingered: 'The platform closed the connection, which the agent had left open.',
  'too-large': 'Turnscope cut the turn at one of its own limits.',
  'not-a-stream': 'The platform closed the connection, as the reply is no stream.',
  abandoned: 'Turnscope ended before the turn did.',
}

/** Null for an entry that has no row of its own. */
export function labelOf(entry: TurnEntry): RowLabel | null {
  const http = (type: string, raw: string): RowLabel => ({
    origin: 'platform',
    kind: 'http',
    type,
    raw,
  })
  const user = (type: string, raw: string): RowLabel => ({
    origin: 'user',
    kind: 'user',
    type,
    raw,
  })
  switch (entry.kind) {
    case 'request':
      return entry.action.type === 'capture'
        ? http('capture', 'A captured stream.')
        : http('POST', entry.url)
    case 'head':
      return {
        ...http(`HTTP ${entry.status}`, headerValue(entry, 'content-type') ?? ''),
        origin: 'agent',
      }
    case 'limit':
      return http(`${entry.limit} limit`, `${formatDuration(entry.ms)} ran out.`)
    case 'close':
      return http('closed', [CLOSE_SENTENCES[entry.reason], entry.detail].filter(Boolean).join(' '))
    case 'download':
      return {
        origin: 'agent',
        kind: 'download',
        type: `download ${entry.status}`,
        raw: entry.name,
      }
    case 'stop':
      return user('Stop', 'The user pressed Stop.')
    case 'expire':
      return user('link expired', entry.name)
    case 'reply': {
      const label =
        'decision' in entry
          ? user(entry.decision, entry.interruptId)
          : user('answer', `${entry.question}: ${asText(entry.value)}`)
      return entry.by === 'policy'
        ? { ...label, origin: 'platform', raw: `${label.raw}, by the approval policy` }
        : label
    }
    default:
      return null
  }
}
