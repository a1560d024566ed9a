import type { ReactNode } from 'react'
import type { FindingChanges } from '../../shared/export/compare.ts'
import { isFault } from '../../shared/rules/finding.ts'
import { Badge } from '../ui/Badge.tsx'

/** How many errors and warnings are gone, and how many are new. */
export function ChangeBadges({ changes }: { changes: FindingChanges }): ReactNode {
  const gone = changes.gone.filter(isFault)
  const added = changes.added.filter(isFault)
  const tone = added.some(({ severity }) => severity === 'error') ? 'error' : 'warning'
  return (
    <>
      {gone.length > 0 && <Badge tone="success">{gone.length} gone</Badge>}
      {added.length > 0 && <Badge tone={tone}>{added.length} new</Badge>}
    </>
  )
}
