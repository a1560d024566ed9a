import type { Profile } from '../../shared/profiles/profile.ts'
import { webUrl } from '../ui/web-url.ts'

/** A corrected URL, if the typed URL has no scheme or ends in one of the profile's routes. */
export function suggestedUrl(typed: string, profile: Profile): string | null {
  const url = typed.trim()
  const absolute = /^(?:[\w.-]+|\[[\da-f:]+\]):\d+(?:\/|$)/i.test(url) ? `http://${url}` : url
  if (!webUrl(absolute)) return null
  const route = absolute.replace(/\/$/, '')
  const parent = route.replace(/(?<!\/)\/[^/]+$/, '')
  const endsInRoute =
    parent !== route && [profile.runUrl(parent), profile.healthUrl(parent)].includes(route)
  const suggestion = endsInRoute ? parent : absolute
  return suggestion === url ? null : suggestion
}
