export const PROTOCOL_VERSION = '1.0'

/** Compares a declared version with ours. A stream that declares no version is read as ours. */
export function compareVersion(
  declared: unknown = PROTOCOL_VERSION,
): 'known' | 'newer' | 'unreadable' {
  if (typeof declared !== 'string' || !/^\d+\.\d+$/.test(declared)) return 'unreadable'
  return Number(declared) > Number(PROTOCOL_VERSION) ? 'newer' : 'known'
}
