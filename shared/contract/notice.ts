/** The line that names a file without a link. The platform's own wording is unknown. */
export function withheldNotice(name: string): string {
  return `[System notice: no link could be issued for the attached file ${JSON.stringify(name)}.]`
}

export function withoutNotices(text: string): string {
  return text.replace(/\[System notice: [^"\n]*"(?:[^"\\\n]|\\.)*"\.\]/g, '')
}
