import {
  Activity,
  ArrowLeftRight,
  Bot,
  Brain,
  CircleHelp,
  Database,
  Download,
  Flag,
  Footprints,
  type LucideIcon,
  MessageSquare,
  Puzzle,
  Sparkles,
  Terminal,
  UserRound,
  Wrench,
} from 'lucide-react'
import type { PositionKind } from '../../shared/events/position.ts'

/** The icon of each kind. Its colour comes from the CSS class `kind-<kind>`. */
export const KIND_ICONS: Record<PositionKind, LucideIcon> = {
  text: MessageSquare,
  reasoning: Brain,
  tool: Wrench,
  step: Footprints,
  subagent: Bot,
  state: Database,
  run: Flag,
  custom: Puzzle,
  unread: CircleHelp,
  heartbeat: Activity,
  http: ArrowLeftRight,
  download: Download,
  model: Sparkles,
  output: Terminal,
  user: UserRound,
}
