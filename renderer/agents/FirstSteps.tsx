import { type ReactNode, useTransition } from 'react'
import { useApp } from '../app/context.ts'
import { sendTurn } from '../chat/turn-calls.ts'
import './Prompts.css'

/** First steps for the user's own agent, which has no suggested prompts. */
export function FirstSteps(): ReactNode {
  const app = useApp()
  const [sending, startSending] = useTransition()
  const step = (label: string, about: string, onClick: () => void): ReactNode => (
    <button type="button" className="prompt-row" title={about} disabled={sending} onClick={onClick}>
      {label}
    </button>
  )
  return (
    <div className="prompt-rows">
      {step('A first turn', 'Hello', () =>
        startSending(async () => void (await sendTurn(app, { type: 'send', text: 'Hello' }))),
      )}
      {step('The onboarding check', 'Faults across turns', () => app.command('check-agent'))}
      {step('Connection settings', 'Address, profile, headers', () =>
        app.command('agent-settings'),
      )}
      {step('Model settings', 'The stand-in, a provider or a replay', () =>
        app.command('model-settings'),
      )}
    </div>
  )
}
