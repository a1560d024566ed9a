import { Bug } from 'lucide-react'
import type { ReactNode } from 'react'
import { Chat } from '../chat/Chat.tsx'
import { Timeline } from '../timeline/Timeline.tsx'
import { EmptyState } from '../ui/EmptyState.tsx'
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx'
import { Split } from '../ui/Split.tsx'
import { useWorkbench } from './store.ts'

export interface WorkbenchProps {
  /** In place of the timeline. */
  aside?: ReactNode
}

/** Needs only a `WorkbenchContext`. Without an `AppContext` it is read-only. */
export function Workbench({ aside }: WorkbenchProps): ReactNode {
  const chat = (
    <Guarded>
      <Chat />
    </Guarded>
  )
  const timeline = <Guarded>{aside ?? <Timeline />}</Guarded>
  return (
    <Split
      id="workbench"
      panes={[
        { id: 'chat-pane', label: 'chat', size: '40%', minSize: 320, content: chat },
        { id: 'timeline-pane', label: 'timeline', minSize: 420, content: timeline },
      ]}
    />
  )
}

function Guarded({ children }: { children: ReactNode }): ReactNode {
  return (
    <ErrorBoundary
      resetOn={useWorkbench().selection}
      fallback={(message) => (
        <EmptyState icon={Bug} title="Turnscope could not draw this pane">
          The recording is intact. {message}
        </EmptyState>
      )}
    >
      {children}
    </ErrorBoundary>
  )
}
