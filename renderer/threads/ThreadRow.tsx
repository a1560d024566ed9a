import { Ellipsis, Pencil, Trash2 } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import type { ThreadSummary } from '../../shared/api/types.ts'
import { useApp } from '../app/context.ts'
import { IconButton } from '../ui/Button.tsx'
import { FindingCounts } from '../ui/FindingCounts.tsx'
import { Menu, MenuItem } from '../ui/Menu.tsx'
import { OutcomeIcon } from '../ui/OutcomeIcon.tsx'
import './ThreadRow.css'

const TIME = new Intl.DateTimeFormat(undefined, {
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
})
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })

export interface ThreadRowProps {
  thread: ThreadSummary
  current: boolean
  tabStop: boolean
  onKeyDown(event: KeyboardEvent): void
  onRename(): void
  onDelete(): void
}

export function ThreadRow(props: ThreadRowProps): ReactNode {
  const { thread, current, tabStop, onKeyDown, onRename, onDelete } = props
  const { showThread } = useApp()
  const tabIndex = tabStop ? 0 : -1
  return (
    <div className="thread-row">
      <button
        type="button"
        className="thread-row-open"
        title={thread.title}
        aria-current={current}
        tabIndex={tabIndex}
        onClick={() => showThread(thread.id)}
        onDoubleClick={onRename}
        onKeyDown={onKeyDown}
      >
        <span className="thread-row-head">
          <span className="thread-row-title spacer truncate">{thread.title}</span>
          <span className="thread-row-when">{whenOf(thread.updatedAt)}</span>
        </span>
        <span className="thread-row-facts">
          <span className="spacer truncate">{thread.agentName}</span>
          <FindingCounts errors={thread.errors} warnings={thread.warnings} />
        </span>
        <OutcomeIcon
          outcome={thread.running ? 'running' : thread.unfinished ? 'unfinished' : thread.outcome}
        />
      </button>
      <Menu
        trigger={
          <IconButton size="sm" icon={Ellipsis} label="Thread actions" tabIndex={tabIndex} />
        }
      >
        <MenuItem icon={Pencil} hint="F2" onSelect={onRename}>
          Rename…
        </MenuItem>
        <MenuItem icon={Trash2} hint="Delete" onSelect={onDelete}>
          Delete…
        </MenuItem>
      </Menu>
    </div>
  )
}

function whenOf(time: string): string {
  const date = new Date(time)
  if (Number.isNaN(date.getTime())) return ''
  return (date.toDateString() === new Date().toDateString() ? TIME : DAY).format(date)
}
