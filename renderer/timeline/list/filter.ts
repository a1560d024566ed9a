import type { Severity } from '../../../shared/contract/severity.ts'
import type { TimeRange } from '../../../shared/timeline/spans.ts'
import type { Row } from '../../../shared/timeline/view.ts'
import { isDelta } from '../../../shared/timeline/view.ts'

/** An empty value lets every row through. */
export interface Filter {
  text: string
  type: string
  id: string
  severity: Severity | 'any' | ''
  range: TimeRange | null
}

export const NO_FILTER: Filter = { text: '', type: '', id: '', severity: '', range: null }

export function isFiltering(filter: Filter): boolean {
  return Object.values(filter).some(Boolean)
}

export function rowTest(filter: Filter): (row: Row) => boolean {
  const { type, severity, range } = filter
  const id = filter.id.trim()
  const text = filter.text.trim().normalize()
  const holdsText = text ? textTest(text) : null
  return (row) =>
    (!range || (row.t >= range.from && row.t <= range.to)) &&
    (!type || row.type === type) &&
    (!id || row.id === id) &&
    (!severity || hasSeverity(row, severity)) &&
    (!holdsText || holdsText(row))
}

function hasSeverity({ findings }: Row, severity: Severity | 'any'): boolean {
  return findings?.some((finding) => severity === 'any' || finding.severity === severity) ?? false
}

function textTest(text: string): (row: Row) => boolean {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i')
  const reach = text.length - 1
  return (row) => {
    if (pattern.test(row.raw) || pattern.test(row.type)) return true
    if (row.findings?.some(({ rule }) => pattern.test(rule))) return true
    // A word is often cut across deltas, and each of its pieces counts.
    if (isDelta(row) && row.block) {
      return pattern.test(
        row.block.text.slice(Math.max(0, row.textStart - reach), row.textEnd + reach),
      )
    }
    return row.raw.includes('\\u') && pattern.test(withoutEscapes(row.raw))
  }
}

/** Python's `json.dumps` escapes all that is not ASCII. */
function withoutEscapes(raw: string): string {
  return raw.replace(/\\u([0-9a-f]{4})/gi, (_, code) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  )
}
