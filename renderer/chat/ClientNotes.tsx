import { Radio } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeInjection } from '../../shared/formats/injection.ts'
import { countOf } from '../../shared/rules/finding.ts'
import type { TurnView } from '../../shared/timeline/view.ts'
import { FindingCounts } from '../ui/FindingCounts.tsx'

/** Shown under a message from another client. Counts the client's findings, not the agent's. */
export function ClientNotes({ turn: { request, clientFindings } }: { turn: TurnView }): ReactNode {
  const injected = describeInjection(request.observed?.injected)
  return (
    <p className="user-message-note">
      <Radio aria-hidden />
      From your client{injected && `, with ${injected} injected`}
      <FindingCounts
        errors={countOf('error', clientFindings)}
        warnings={countOf('warning', clientFindings)}
      />
    </p>
  )
}
