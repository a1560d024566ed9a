/** Builds a file name from a title. Letters and digits of every language are kept. */
export function fileNameFor(title: string, extension: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['thread']
  return `turnscope-${[...words.join('-')].slice(0, 48).join('')}.${extension}`
}

export function saveFile(name: string, text: string): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }))
  link.download = name
  link.click()
  // Revoke late: the desktop app reads the blob only after the user has chosen where to save.
  setTimeout(URL.revokeObjectURL, 600_000, link.href)
}
