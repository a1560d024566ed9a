import { ShieldCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeChangedRules, describeMasked, type Exported } from '../../shared/export/formats.ts'
import { describeUnassigned } from '../../shared/export/private-parts.ts'
import { TextBanner } from '../ui/Banner.tsx'
import { CodeText } from '../ui/CodeText.tsx'

export interface MaskedListProps {
  exported: Exported
  maskText: boolean
}

export function MaskedList({ exported, maskText }: MaskedListProps): ReactNode {
  const { privateParts } = exported
  const lines = [
    "The request's header values",
    ...exported.masked.map(describeMasked),
    ...(maskText ? ['Messages, tool data and file names'] : []),
    ...(maskText && privateParts.modelCalls > 0 ? ["The model's prompts and replies"] : []),
    ...(privateParts.unassignedCalls > 0 ? [`Left out: ${describeUnassigned(privateParts)}`] : []),
  ]
  return (
    <section className="export-masked" aria-label="Masked">
      <h3 className="eyebrow">Masked</h3>
      <ul>
        {[...new Set(lines)].map((line) => (
          <li key={line}>
            <ShieldCheck aria-hidden />
            <CodeText text={line} />
          </li>
        ))}
      </ul>
      {exported.changedRules.length > 0 && (
        <TextBanner severity="warning" text={describeChangedRules(exported.changedRules)} />
      )}
      <h3 className="eyebrow">Not masked</h3>
      <p className="muted">
        {maskText ? 'Field names, tool names' : 'Messages, tool data, file names'}, ids and the
        agent's address.
      </p>
    </section>
  )
}
