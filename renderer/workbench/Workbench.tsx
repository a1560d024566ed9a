import type { ReactNode } from 'react'
import { Chat } from '../chat/Chat.tsx'
import { Timeline } from '../timeline/Timeline.tsx'
import { Split } from '../ui/Split.tsx'

const PANES = [
  { id: 'chat-pane', label: 'chat', size: '40%', minSize: 320, content: <Chat /> },
  { id: 'timeline-pane', label: 'timeline', minSize: 420, content: <Timeline /> },
]

/** Needs only a `WorkbenchContext`. Without an `AppContext` it is read-only. */
export function Workbench(): ReactNode {
  return <Split id="workbench" panes={PANES} />
}
