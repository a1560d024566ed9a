import type { ReactNode } from 'react'
import {
  APPROVAL_MODE_LABELS,
  type ApprovalMode,
} from '../../../shared/contract/approval-policy.ts'
import { useApp } from '../../app/context.ts'
import { Field, Input, Select } from '../../ui/Field.tsx'
import { ApprovalModeOptions } from '../ApprovalModeOptions.tsx'
import type { FormSectionProps } from '../agent-form.ts'

export function ApprovalsSection({ form, change }: FormSectionProps): ReactNode {
  const { approvalMode } = useApp().state.preferences
  return (
    <div className="stack">
      <p className="muted">
        Whether an approval waits for you. A tool's Always ask comes first, then this agent's mode,
        then the default in Preferences. The policy is a Turnscope feature, not part of EOS.
      </p>
      <Field
        label="Approval mode"
        hint="Run without asking skips only the confirmation. The rules still run."
      >
        <Select
          value={form.approvalMode ?? ''}
          onChange={({ target }) =>
            change({ approvalMode: (target.value || null) as ApprovalMode | null })
          }
        >
          <option value="">The default ({APPROVAL_MODE_LABELS[approvalMode]})</option>
          <ApprovalModeOptions />
        </Select>
      </Field>
      <Field label="Always ask for these tools" hint="Tool names, with commas between them.">
        <Input
          className="mono"
          placeholder="refund_order, delete_account"
          value={form.alwaysAsk}
          onChange={({ target }) => change({ alwaysAsk: target.value })}
        />
      </Field>
    </div>
  )
}
