import { Ellipsis } from 'lucide-react'
import type { ReactNode } from 'react'
import { opensStream } from '../../shared/contract/response.ts'
import { firstError } from '../../shared/rules/finding.ts'
import { truncate } from '../../shared/text.ts'
import type { TurnView } from '../../shared/turn/view.ts'
import { Banner } from '../ui/Banner.tsx'
import { CodeText } from '../ui/CodeText.tsx'
import './TurnEnding.css'

export function TurnEnding({ turn, ended }: { turn: TurnView; ended: boolean }): ReactNode {
  if (!ended)
    return <Ellipsis className="turn-working" role="img" aria-label="The agent is working" />
  if (turn.outcome !== 'failed') return null
  // With no stream there is nothing else to look at, so the cause and its fix are given here.
  const streamed = turn.head !== null && opensStream(turn.head)
  const cause = streamed ? undefined : firstError(turn)
  return (
    <div className="turn-failure">
      <Banner severity="error">
        <strong>This turn failed.</strong> {turn.error && truncate(turn.error.message, 2000)}
        {turn.close?.reason === 'abandoned' && 'Turnscope ended before it did.'}
        {turn.terminal && !turn.error && 'The platform rejected its stream: see Findings.'}
        {cause && (
          <>
            <CodeText text={cause.message} />
            {/* The banner above the chat has the closer fix for an endpoint that is unavailable. */}
            {turn.close?.reason !== 'unavailable' && (
              <p>
                <CodeText text={cause.fix} />
              </p>
            )}
          </>
        )}
      </Banner>
    </div>
  )
}
