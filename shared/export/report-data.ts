/** The result of one onboarding check, or of one step of a scenario. */
export interface ReportCheck {
  id: string
  /** Shown in place of the id. */
  title?: string
  /** Results of one group, such as a scenario's name, are listed under it. */
  group?: string
  verdict: 'pass' | 'fail' | 'untested'
  /** Backticks mark code, here and in `fix`. */
  detail: string
  fix?: string | null
  /** The evidence: `recording` is an index into the report's recordings, `turn` counts from 1. */
  turns?: { recording: number; turn: number }[]
}

/** What the report's page reads from its own file. */
export interface ReportData {
  /** Null takes the first thread's. */
  title: string | null
  /** Each as the text of a recording, redacted. */
  recordings: string[]
  checks: ReportCheck[]
  textMasked: boolean
}

export const REPORT_DATA_ID = 'report-data'

const OPENING = `<script type="application/json" id="${REPORT_DATA_ID}">`

export function withReportData(page: string, data: ReportData): string {
  // With no `<` in it, nothing can end the element or open a comment.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c')
  const end = page.lastIndexOf('</body>')
  return `${page.slice(0, end)}${OPENING}${json}</script>${page.slice(end)}`
}

export function reportDataIn(page: string): ReportData {
  return JSON.parse(
    page.slice(page.lastIndexOf(OPENING) + OPENING.length, page.lastIndexOf('</script>')),
  )
}
