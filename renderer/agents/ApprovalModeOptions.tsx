import type { ReactNode } from 'react'
import { APPROVAL_MODE_LABELS, APPROVAL_MODES } from '../../shared/contract/approval-policy.ts'

export function ApprovalModeOptions(): ReactNode {
  return APPROVAL_MODES.map((mode) => (
    <option key={mode} value={mode}>
      {APPROVAL_MODE_LABELS[mode]}
    </option>
  ))
}
