import { Radio } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import type { AppEvent } from '../../shared/api/types.ts'
import { describeInjection } from '../../shared/formats/injection.ts'
import { useApp } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { classNames } from '../ui/class-names.ts'
import { WatchDialog } from './WatchDialog.tsx'
import './Watch.css'

export function WatchButton(): ReactNode {
  const { agent, threadId, showThread, followTurn, onEvent } = useApp()
  const [open, setOpen] = useState(false)
  const followed = useRef<string | null>(null)
  // Follow the client from thread to thread, until the user opens a different thread.
  const follow = useEffectEvent((event: AppEvent) => {
    if (event.event !== 'watched' || event.agentId !== agent.id) return
    if (event.threadId === threadId) followTurn(threadId, event.turn)
    else if (threadId === null || threadId === followed.current) showThread(event.threadId)
    else return
    followed.current = event.threadId
  })
  useEffect(() => onEvent((event) => follow(event)), [onEvent])

  const injected = describeInjection(agent.watch?.injection)
  return (
    <>
      <Button
        variant="ghost"
        icon={Radio}
        className={classNames(agent.watch && 'watch-on', injected && 'watch-injecting')}
        title={
          injected
            ? `Each response gets ${injected}`
            : (agent.watch?.url ?? 'See the traffic of your own client')
        }
        onClick={() => setOpen(true)}
      >
        {injected ? 'Injecting' : agent.watch ? 'Watching' : 'Watch'}
      </Button>
      {open && <WatchDialog key={agent.id} onClose={() => setOpen(false)} />}
    </>
  )
}
