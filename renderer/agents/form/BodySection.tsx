import type { ReactNode } from 'react'
import { CodeText } from '../../ui/CodeText.tsx'
import { Field, TextArea } from '../../ui/Field.tsx'
import type { FormSectionProps } from '../agent-form.ts'

const EXAMPLE = `{
  "forwardedProps": { "plan": "pro" },
  "context": [{ "description": "Page", "value": "Orders" }],
  "state": { "cart": [] }
}`

const HINT =
  'Objects merge, `null` removes a field, and any other value replaces it. `state` is for the first turn of a thread: later turns send the state that the agent left.'

export function BodySection({ form, errors, change }: FormSectionProps): ReactNode {
  return (
    <Field label="Merge patch for each request" hint={<CodeText text={HINT} />} error={errors.body}>
      <TextArea
        className="mono"
        rows={14}
        placeholder={EXAMPLE}
        value={form.body}
        onChange={({ target }) => change({ body: target.value })}
      />
    </Field>
  )
}
