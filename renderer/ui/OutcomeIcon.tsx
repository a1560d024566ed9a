import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleStop,
  CircleX,
  LoaderCircle,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outcome } from '../../shared/formats/entries.ts'

const LOOKS = {
  completed: [CircleCheck, 'tone-success'],
  interrupted: [CirclePause, 'tone-accent'],
  failed: [CircleX, 'tone-error'],
  stopped: [CircleStop, 'tone-note'],
  running: [LoaderCircle, 'tone-accent spin'],
  'no outcome': [CircleDashed, 'tone-note'],
} as const

export function OutcomeIcon({ outcome }: { outcome: Outcome | 'running' | null }): ReactNode {
  const name = outcome ?? 'no outcome'
  const [Icon, className] = LOOKS[name]
  return <Icon role="img" aria-label={name} className={className} color="var(--tone)" />
}
