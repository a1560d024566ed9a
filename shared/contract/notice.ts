/** The line that the platform adds for a file without a link. Its real wording is unknown. */
export function withheldNotice(name: string): string {
  return `[System notice: no link could be issued for the attached file ${JSON.stringify(name)}.]`
}

const NOTICE = /\[System notice: [^"\n]*"(?:[^"\\\n]|\\.)*"\.\]/g

export function withoutNotices(text: string): string {
  return text.replace(NOTICE, '')
}

export function splitNotices(input: string): { text: string; notices: string[] } {
  const notices = input.match(NOTICE) ?? []
  return { text: notices.length > 0 ? withoutNotices(input).trimEnd() : input, notices }
}
