export const PROTOCOL_VERSION = '1.0'

/** How a declared version relates to ours. A stream that declares none is read as ours. */
export function compareVersion(
  declared: unknown = PROTOCOL_VERSION,
): 'known' | 'newer' | 'unreadable' {
  if (typeof declared !== 'string' || !/^\d+\.\d+$/.test(declared)) return 'unreadable'
  return Number(declared) > Number(PROTOCOL_VERSION) ? 'newer' : 'known'
}
