import type { Readiness, ReportCheck } from '../export/report-data.ts'
import { countVerdict } from './results.ts'

/** The milliseconds that these results took together. */
export type TimeOf = (results: readonly ReportCheck[]) => number

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

/** XML cannot hold most control characters or half a surrogate pair, even as a reference. */
function xml(text: string): string {
  return text
    .replace(/[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => ESCAPES[character] ?? character)
}

const totals = (results: readonly ReportCheck[]): string =>
  `tests="${results.length}" failures="${countVerdict('fail', results)}" errors="0"`

const time = (ms: number): string => `time="${(ms / 1000).toFixed(3)}"`

function testCase(result: ReportCheck, suite: string, ms: number): string {
  const { id, title, group, verdict, detail, fix } = result
  const message = `message="${xml(detail.split('\n')[0] ?? '')}"`
  const body = {
    pass: `<system-out>${xml(detail)}</system-out>`,
    fail: `<failure ${message}>${xml(fix ? `${detail}\nFix: ${fix}` : detail)}</failure>`,
    untested: `<skipped ${message}/>`,
  }[verdict]
  // A check is named by its id, and a scenario's step by its title.
  const name = group === undefined ? id : (title ?? id)
  return `    <testcase classname="${xml(suite)}" name="${xml(name)}" ${time(ms)}>${body}</testcase>`
}

/** One suite for each group. An `untested` result is reported as skipped, never as passed. */
export function junitReport(
  title: string,
  results: readonly ReportCheck[],
  timeOf: TimeOf,
  readiness?: Readiness,
): string {
  const properties = readiness
    ? [`    <properties><property name="ready" value="${readiness.ready}"/></properties>`]
    : []
  const suites = [...new Set(results.map(({ group }) => group))].flatMap((group) => {
    const members = results.filter((result) => result.group === group)
    const name = group ?? title
    return [
      `  <testsuite name="${xml(name)}" ${totals(members)} skipped="${countVerdict('untested', members)}" ${time(timeOf(members))}>`,
      ...properties,
      ...members.map((result) => testCase(result, name, timeOf([result]))),
      '  </testsuite>',
    ]
  })
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    // The xUnit schema of Jenkins allows `skipped` on a suite only.
    `<testsuites name="${xml(title)}" ${totals(results)} ${time(timeOf(results))}>`,
    ...suites,
    '</testsuites>\n',
  ].join('\n')
}
