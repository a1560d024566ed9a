import { CircleCheck, CirclePause, CircleStop, CircleX, type LucideIcon } from 'lucide-react'
import type { Phase } from '../../shared/formats/entries.ts'
import type { Tone } from '../ui/Badge.tsx'

export const OUTCOME_LOOKS: Partial<Record<Phase, { icon: LucideIcon; tone: Tone }>> = {
  completed: { icon: CircleCheck, tone: 'success' },
  interrupted: { icon: CirclePause, tone: 'accent' },
  failed: { icon: CircleX, tone: 'error' },
  stopped: { icon: CircleStop, tone: 'note' },
}

export function toneOf(phase: Phase): string {
  return `tone-${OUTCOME_LOOKS[phase]?.tone ?? 'accent'}`
}
