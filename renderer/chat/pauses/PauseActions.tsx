import { Check, ExternalLink as OpenIcon, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Decision } from '../../../shared/formats/entries.ts'
import type { Pause } from '../../../shared/transcript/pauses.ts'
import { Button } from '../../ui/Button.tsx'
import { webUrl } from '../../ui/web-url.ts'
import { ExternalLink } from '../markdown/ExternalLink.tsx'

export interface PauseActionsProps {
  pause: Pause
  enabled: boolean
  expired: boolean
  onDecide(decision: Decision): void
}

export function PauseActions({ pause, enabled, expired, onDecide }: PauseActionsProps): ReactNode {
  const reject = (label: string): ReactNode => (
    <Button icon={X} disabled={!enabled} onClick={() => onDecide('rejected')}>
      {label}
    </Button>
  )
  const acceptOrReject = (label: string, decision: Decision): ReactNode => (
    <div className="pause-actions">
      <Button variant="primary" icon={Check} disabled={!enabled} onClick={() => onDecide(decision)}>
        {label}
      </Button>
      {reject('Reject')}
    </div>
  )
  if (expired) {
    return (
      <div className="row">
        {reject('Abandon')}
        <p className="field-hint">It has expired, and can no longer be answered.</p>
      </div>
    )
  }
  if (pause.card === 'questions') {
    return (
      <div className="pause-actions">
        <Button
          size="sm"
          variant="ghost"
          icon={X}
          disabled={!enabled}
          onClick={() => onDecide('rejected')}
        >
          Decline to answer
        </Button>
      </div>
    )
  }
  if (pause.card === 'approval') return acceptOrReject('Approve', 'approved')
  const url = webUrl(pause.authorizeUrl)
  return (
    <>
      {url && (
        <ExternalLink className="pause-link" href={url.href}>
          <OpenIcon aria-hidden /> Sign in at {url.host}
        </ExternalLink>
      )}
      {acceptOrReject('Send authorized', 'authorized')}
      <p className="field-hint">
        You can send it without signing in, to see whether the agent checks for a stored token.
      </p>
    </>
  )
}
