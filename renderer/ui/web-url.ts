/** Null for anything but an absolute http(s) address. */
export function webUrl(address: string | null | undefined): URL | null {
  const url = address && URL.canParse(address) ? new URL(address) : null
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : null
}
