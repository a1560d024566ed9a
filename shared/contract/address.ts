import ipaddr from 'ipaddr.js'

const RANGE_NAMES: Record<string, string> = {
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  linkLocal: 'link-local',
  multicast: 'multicast',
}

/** Why production refuses this IP address, such as `loopback`. Null for a public address. */
export function blockedRange(ip: string): string | null {
  const range = ipaddr.process(ip).range()
  return range === 'unicast' ? null : (RANGE_NAMES[range] ?? 'reserved')
}

/** Null for a host name. `URL` has already turned `0x7f.1` or `2130706433` into dotted decimals. */
export function literalAddress(url: URL): string | null {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  return ipaddr.isValid(host) ? host : null
}

/** The local range of the host, found from the URL alone, without a DNS look-up. */
export function localRange(url: URL): string | null {
  if (/(?:^|\.)localhost\.?$/.test(url.hostname)) return 'loopback'
  const address = literalAddress(url)
  return address && blockedRange(address)
}

export function hasCredentials(url: URL): boolean {
  return url.username !== '' || url.password !== ''
}

/** Why production would refuse this base URL. The host is not resolved. */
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
