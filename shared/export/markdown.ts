// Text from an agent or a user, written so that Markdown shows it and does not interpret it.

/** Control characters except the line feed, and those that reorder the text around them. */
const INVISIBLE = /[^\P{Cc}\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu

function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => (character === '\t' ? ' ' : '\ufffd'))
}

function oneLine(text: string): string {
  return visible(text.replace(/\r\n|[\r\n]/g, '↵'))
}

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? []
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest))
}

export function codeSpan(text: string): string {
  const fence = fenceFor(text, 1)
  const pad = fence.length > 1 || text === '' ? ' ' : ''
  return `${fence}${pad}${oneLine(text)}${pad}${fence}`
}

export function codeBlock(text: string): string {
  const fence = fenceFor(text, 3)
  return `${fence}text\n${visible(text)}\n${fence}`
}

/** A finding's text, in which backticks mark code and nothing else is markup. */
export function prose(text: string): string {
  return oneLine(text)
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 ? part : part.replace(/[\\`*_[\]<>&~|@#!]/g, '\\$&')))
    .join('')
}
