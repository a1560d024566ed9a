import { Circle, CircleCheck, CircleX, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentInfo } from '../../shared/api/types.ts'
import { Badge } from '../ui/Badge.tsx'

const LOOKS = {
  healthy: ['success', CircleCheck],
  degraded: ['warning', TriangleAlert],
  unavailable: ['error', CircleX],
  unknown: ['note', Circle],
} as const

export function HealthBadge({ agent: { health } }: { agent: AgentInfo }): ReactNode {
  const [tone, Icon] = LOOKS[health.state]
  return (
    <Badge tone={tone}>
      <Icon aria-hidden />
      {health.state === 'unknown' ? 'untested' : health.state}
    </Badge>
  )
}
