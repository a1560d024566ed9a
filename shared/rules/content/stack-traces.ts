import { anyOf, containsAny } from './prose.ts'

// In a tool's result a trace is often inside JSON, so a line break or a quote may be escaped.

/** One line of a trace. A capture group holds the server's path or class name. */
const TRACE_LINE = anyOf(
  // Python
  /File \\{0,3}"([^"\n]{1,300}?)(?:\.py)?\\{0,3}", line \d{1,6}, in [\w<]/,
  /Traceback \(most recent call last\):(?:\r?\n|\\n)/,
  // Node, Java and .NET
  /(?:[\n\t]| {2}|\\[nt])at (?:[^\n()]{1,120} \(|async )?(?:[a-z]{4,5}:\/\/)?([^\s()]{1,300})\.[cm]?[jt]sx?:\d{1,7}:\d/,
  /(?:[\n\t]| {2}|\\[nt])at (?:[^\n()]{1,120} \()?node:[\w/]{1,80}:\d{1,7}:\d/,
  /(?:[\n\t]| {2}|\\[nt])at ([\w$./<>@-]{1,300})\((?:\w{1,80}\.(?:java|kt|scala):\d{1,6}|Native Method|Unknown Source)\)/,
  /\) in ([^\s()]{1,300})\.cs:line \d/,
  // Go, Rust, PHP and Ruby
  /goroutine \d{1,9} \[[a-z ]{1,30}\]:(?:\r?\n|\\n)|(?:\t|\\t| {4})([^\s()\\]{1,300})\.go:\d{1,6} \+0x/,
  /panicked at ([^\s()]{1,300})\.rs:\d{1,6}:\d/,
  /#\d{1,3} ([^\s()]{1,300})\.php\(\d{1,6}\): /,
  /\.rb:\d{1,6}:in [`']/,
)

export function containsTrace(text: string): boolean {
  return containsAny(text, [':', '"', '(']) && text.search(TRACE_LINE) >= 0
}

/** The paths and class names in the traces of a text. */
export function placesInTraces(text: string): string[] {
  return [...text.matchAll(TRACE_LINE)].flatMap((match) => match.slice(1).find(Boolean) ?? [])
}
