export function truncate(text: string, length: number): string {
  if (text.length <= length) return text
  const endsInsideCharacter = /[\ud800-\udbff]/.test(text.charAt(length - 1))
  return `${text.slice(0, endsInsideCharacter ? length - 1 : length)}…`
}

/** A value on one line, in backticks, for a message. */
export function quote(text: string, length = 80): string {
  const line = truncate(text, length).replace(/\r\n|[\r\n]/g, '↵')
  return `\`${line.replaceAll('`', 'ˋ')}\``
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`
  if (bytes < 1024 ** 2) return `${Number((bytes / 1024).toFixed(1))} KiB`
  return `${Number((bytes / 1024 ** 2).toFixed(1))} MiB`
}
