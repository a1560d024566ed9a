import { Play } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CheckRequest } from '../../shared/api/runs.ts'
import { formatDuration } from '../../shared/duration.ts'
import { PROFILES } from '../../shared/profiles/profiles.ts'
import {
  CHECKS,
  checksOf,
  DEFAULT_PROMPTS,
  describeBudget,
  type Prompts,
  promptMistakes,
  turnBudget,
  WORD,
} from '../../shared/scenario/checks.ts'
import { useApp } from '../app/context.ts'
import { Banner } from '../ui/Banner.tsx'
import { Button } from '../ui/Button.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Field, Input } from '../ui/Field.tsx'
import { useRemembered } from '../ui/remembered.ts'
import { Switch } from '../ui/Switch.tsx'
import './CheckSetup.css'

export interface CheckSetupProps {
  starting: boolean
  onStart(request: CheckRequest): void
  onClose(): void
}

const LABELS: Record<keyof Prompts, string> = {
  hello: 'An ordinary message',
  remember: `Tell the word, with ${WORD} in its place`,
  recall: 'Ask for the word',
  long: 'A long answer, to stop',
  attachment: 'Read an attached file',
  slow: 'Slow work (optional)',
}

export function CheckSetup({ starting, onStart, onClose }: CheckSetupProps): ReactNode {
  const { agent } = useApp()
  const { settings } = agent
  const [edits, setEdits] = useRemembered<Record<string, string>>(`check-prompts-${agent.id}`, {})
  const [production, setProduction] = useState(settings.production)
  const [waitForRestart, setWaitForRestart] = useState(false)
  const profile = PROFILES[settings.profile]
  const checks = checksOf(profile)
  const prompts = { ...DEFAULT_PROMPTS, ...edits }
  const mistakes = promptMistakes(prompts)
  const heartbeat =
    checks.includes('heartbeat') && { ...profile.limits, ...settings.limits }.heartbeat
  const keys = (Object.keys(LABELS) as (keyof Prompts)[]).filter(
    (key) => key !== 'slow' || heartbeat,
  )

  return (
    <Dialog
      title={`Check ${settings.name}`}
      description="Finds the faults that show only across turns, before onboarding does."
      size="lg"
      onClose={onClose}
      onSubmit={() => {
        if (mistakes.length === 0 && !starting)
          onStart({ agentId: agent.id, prompts, production, waitForRestart })
      }}
      footer={
        <>
          <Button
            variant="ghost"
            disabled={Object.keys(edits).length === 0}
            onClick={() => setEdits({})}
          >
            Reset the prompts
          </Button>
          <span className="spacer" />
          <Button
            type="submit"
            variant="primary"
            icon={Play}
            autoFocus
            disabled={starting || mistakes.length > 0}
          >
            Start the check
          </Button>
        </>
      }
    >
      <div className="check-setup">
        <Banner severity="note">
          {describeBudget(turnBudget(profile, agent.headerNames.length, prompts))}
        </Banner>
        <div className="stack">
          <h3 className="eyebrow">What is checked</h3>
          <ul className="check-setup-list">
            {checks.map((id) => (
              <li key={id}>{CHECKS[id].title}</li>
            ))}
          </ul>
          <Switch
            label="Production rules"
            hint="The address must be https and public."
            checked={production}
            onChange={setProduction}
          />
          {!agent.builtIn && (
            <Switch
              label="Wait while I restart the agent"
              hint="Shows whether its context outlives a deploy."
              checked={waitForRestart}
              onChange={setWaitForRestart}
            />
          )}
        </div>
        <div className="stack">
          <h3 className="eyebrow">Prompts, in any language</h3>
          {keys.map((key) => (
            <Field
              key={key}
              label={LABELS[key]}
              error={mistakes.find((mistake) => mistake.key === key)?.message.replaceAll('`', '')}
              hint={
                key === 'slow' &&
                `Heartbeats are tested only by a turn of over ${formatDuration(heartbeat || 0)}.`
              }
            >
              <Input
                value={prompts[key]}
                placeholder={key === 'slow' ? 'Such as: Work for 20 seconds' : undefined}
                onChange={(event) => setEdits({ ...edits, [key]: event.target.value })}
              />
            </Field>
          ))}
        </div>
      </div>
    </Dialog>
  )
}
