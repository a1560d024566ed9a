import { Eye, PenLine, Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PausedTool } from '../../../shared/transcript/pauses.ts'
import { Badge } from '../../ui/Badge.tsx'
import { Payload } from '../Payload.tsx'

export function PausedCall({ tool }: { tool: PausedTool }): ReactNode {
  const { name, args, application, writes } = tool
  if (!name && !args && !application && writes === null) return null
  return (
    <div className="pause-call">
      <div className="row pause-call-head">
        <Wrench aria-hidden />
        <code className="truncate">{name ?? 'unnamed tool'}</code>
        <span className="muted truncate spacer">{application && `in ${application}`}</span>
        {writes !== null && (
          <Badge tone={writes ? 'warning' : 'note'}>
            {writes ? <PenLine aria-hidden /> : <Eye aria-hidden />}
            {writes ? 'writes data' : 'reads only'}
          </Badge>
        )}
      </div>
      {args && <Payload text={args} />}
    </div>
  )
}
