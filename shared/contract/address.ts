import ipaddr from 'ipaddr.js'

const RANGE_NAMES: Record<string, string> = {
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  linkLocal: 'link-local',
  multicast: 'multicast',
}

/** Why production refuses this IP address, such as `loopback`; null for a public one. */
export function refusedRange(ip: string): string | null {
  const range = ipaddr.process(ip).range()
  return range === 'unicast' ? null : (RANGE_NAMES[range] ?? 'reserved')
}

/** The URL parser has by now rewritten `0x7f.1` and `2130706433` as dotted decimals. */
export function literalAddress(url: URL): string | null {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  return ipaddr.isValid(host) ? host : null
}

/** The local range that the host's spelling shows, without a DNS look-up. */
export function localRange(url: URL): string | null {
  if (/(?:^|\.)localhost\.?$/.test(url.hostname)) return 'loopback'
  const address = literalAddress(url)
  return address && refusedRange(address)
}

export function hasCredentials(url: URL): boolean {
  return url.username !== '' || url.password !== ''
}

/** Why production would refuse this base URL, as far as can be told without resolving its host. */
export function productionRefusals(base: string): string[] {
  if (!URL.canParse(base)) return ['it is not a valid URL']
  const url = new URL(base)
  const range = localRange(url)
  return [
    ...(url.protocol === 'https:' ? [] : ['it is not https']),
    ...(hasCredentials(url) ? ['it contains credentials'] : []),
    ...(range ? [`${url.hostname} is a ${range} address`] : []),
  ]
}
