import { RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { useApp } from '../app/context.ts'
import { Button, type ButtonProps } from '../ui/Button.tsx'

/** Runs the command of `--start` again. */
export function RestartButton(buttonProps: Pick<ButtonProps, 'variant' | 'size'>): ReactNode {
  const { agent, client, notify } = useApp()
  const { id, process, settings } = agent
  if (!process) return null
  const starting = process.state === 'starting'

  function restart(): void {
    client.call('POST /api/agents/:id/restart', { params: { id } }).then(
      () => notify(`${settings.name} has restarted.`),
      // `ProcessBanner` shows the reason for a failure.
      () => null,
    )
  }

  return (
    <Button {...buttonProps} title={process.command} disabled={starting} onClick={restart}>
      <RotateCw aria-hidden className={starting ? 'spin' : undefined} />
      {starting ? 'Starting…' : 'Restart'}
    </Button>
  )
}
