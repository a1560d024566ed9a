import type { ReportCheck } from '../export/report-data.ts'

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

/** XML cannot hold most control characters or half a surrogate pair, even as a reference. */
function xml(text: string): string {
  return text
    .replace(/[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (sign) => ESCAPES[sign] ?? sign)
}

function counts(results: readonly ReportCheck[]): string {
  const count = (wanted: string): number =>
    results.filter(({ verdict }) => verdict === wanted).length
  return `tests="${results.length}" failures="${count('fail')}" errors="0" skipped="${count('untested')}"`
}

function testCase({ id, title, group, verdict, detail, fix }: ReportCheck, suite: string): string {
  const message = `message="${xml(detail.split('\n')[0] ?? '')}"`
  const body = {
    pass: `<system-out>${xml(detail)}</system-out>`,
    fail: `<failure ${message}>${xml(fix ? `${detail}\nFix: ${fix}` : detail)}</failure>`,
    untested: `<skipped ${message}/>`,
  }[verdict]
  // A check is known by its id, and a step by what it does.
  const name = group === undefined ? id : (title ?? id)
  return `    <testcase classname="${xml(suite)}" name="${xml(name)}">${body}</testcase>`
}

/** A suite for each group. What is `untested` is skipped, never passed. */
export function junitReport(title: string, results: readonly ReportCheck[]): string {
  const suites = [...new Set(results.map(({ group }) => group))].flatMap((group) => {
    const members = results.filter((result) => result.group === group)
    const name = group ?? title
    return [
      `  <testsuite name="${xml(name)}" ${counts(members)}>`,
      ...members.map((result) => testCase(result, name)),
      '  </testsuite>',
    ]
  })
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${xml(title)}" ${counts(results)}>`,
    ...suites,
    '</testsuites>\n',
  ].join('\n')
}
