import { RefreshCw, SlidersHorizontal } from 'lucide-react'
import { type ReactNode, useTransition } from 'react'
import { PROFILES } from '../../shared/profiles/profiles.ts'
import { useApp } from '../app/context.ts'
import { Banner } from '../ui/Banner.tsx'
import { Button } from '../ui/Button.tsx'
import { CodeText } from '../ui/CodeText.tsx'
import { testAgent } from './agent-calls.ts'
import { SwitchProfileButton } from './SwitchProfileButton.tsx'

export function HealthBanner(): ReactNode {
  const app = useApp()
  const [testing, startTest] = useTransition()
  const { health, settings, process } = app.agent
  // A process that is not running explains the bad health, and has its own banner.
  if (process && process.state !== 'running') return null
  if (health.state !== 'degraded' && health.state !== 'unavailable') return null
  const refused = health.state === 'unavailable'
  const profileWithoutHealth =
    health.endpointMissing &&
    Object.values(PROFILES).find(({ healthUrl }) => healthUrl(settings.url) === null)
  return (
    <Banner
      severity={refused ? 'error' : 'warning'}
      actions={
        <>
          {profileWithoutHealth && (
            <SwitchProfileButton profile={profileWithoutHealth.id} url={settings.url} />
          )}
          <Button size="sm" icon={SlidersHorizontal} onClick={() => app.command('agent-settings')}>
            Edit connection
          </Button>
          <Button
            size="sm"
            aria-busy={testing}
            onClick={() => startTest(async () => void (await testAgent(app)))}
          >
            <RefreshCw aria-hidden className={testing ? 'spin' : undefined} />
            Test again
          </Button>
        </>
      }
    >
      <strong>
        {settings.name} is {health.state}
        {refused ? ', so turns are refused.' : '; turns are still sent.'}
      </strong>{' '}
      <CodeText text={health.reason ?? ''} />
      {health.fix && (
        <p>
          <CodeText text={health.fix} />
        </p>
      )}
    </Banner>
  )
}
