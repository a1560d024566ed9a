import { ArrowRightLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentSettings } from '../../shared/formats/settings.ts'
import { PROFILES } from '../../shared/profiles/profiles.ts'
import { useApp } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { changeAgent } from './agent-calls.ts'

export function SwitchProfileButton({
  profile,
  url,
}: Pick<AgentSettings, 'profile' | 'url'>): ReactNode {
  const app = useApp()
  const { title, runUrl, idFormat } = PROFILES[profile]

  async function switchProfile(): Promise<void> {
    const changed = await changeAgent(app, { profile, url })
    if (!changed) return
    const ids =
      idFormat === 'uuid' && app.threadId !== null
        ? ' If the agent requires a UUID as the thread id, start a new thread.'
        : ''
    app.notify(`Turns now go to ${runUrl(changed.settings.url)}, as ${title}.${ids}`)
  }

  return (
    <Button size="sm" icon={ArrowRightLeft} onClick={switchProfile}>
      Switch to {title}
    </Button>
  )
}
