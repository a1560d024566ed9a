/** From a thread's title, in any script. */
export function fileNameFor(title: string, extension: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['thread']
  return `turnscope-${[...words.join('-')].slice(0, 48).join('')}.${extension}`
}

export function saveFile(name: string, text: string): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }))
  link.download = name
  link.click()
  // The desktop app asks where to save before it reads the file.
  setTimeout(URL.revokeObjectURL, 600_000, link.href)
}
