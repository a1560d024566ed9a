import type { ReactNode } from 'react'
import type { CheckResult, TurnLink } from '../../shared/scenario/results.ts'
import { Badge } from '../ui/Badge.tsx'
import { CodeText } from '../ui/CodeText.tsx'
import { FixLine } from '../ui/FixLine.tsx'
import { VerdictIcon } from '../ui/VerdictIcon.tsx'
import './CheckRow.css'

export interface CheckRowProps {
  id: string
  title: string
  /** Undefined until the check is decided. */
  result: Omit<CheckResult, 'id' | 'title'> | undefined
  /** A button that sets up what an untested check needs. */
  setupButton?: ReactNode
  onShow(link: TurnLink): void
}

const TONES = { pass: 'success', fail: 'error', untested: 'note' } as const

export function CheckRow({ id, title, result, setupButton, onShow }: CheckRowProps): ReactNode {
  return (
    <li className="check-row" aria-label={id} data-verdict={result?.verdict}>
      <VerdictIcon verdict={result?.verdict ?? 'pending'} />
      <div className="row">
        <h3>{title}</h3>
        <code className="muted spacer">{id}</code>
        {result && result.turns.length > 0 && (
          <span className="check-row-turns muted">
            Show turn
            {result.turns.map((link, index) => (
              <button
                key={`${link.thread} ${link.turn}`}
                type="button"
                aria-label={`Show turn ${index + 1} of ${id}`}
                onClick={() => onShow(link)}
              >
                {index + 1}
              </button>
            ))}
          </span>
        )}
        {setupButton}
        {result && <Badge tone={TONES[result.verdict]}>{result.verdict}</Badge>}
      </div>
      {result && (
        <p>
          <CodeText text={result.detail} />
        </p>
      )}
      {result?.verdict === 'fail' && <FixLine fix={result.fix} />}
      {result?.byHand && (
        <p>
          <strong>By hand</strong> <CodeText text={result.byHand} />
        </p>
      )}
    </li>
  )
}
