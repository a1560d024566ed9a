import type { ReactNode } from 'react'
import { Input, TextArea } from '../../ui/Field.tsx'
import type { FormSectionProps } from '../agent-form.ts'
import { RowList } from './RowList.tsx'

export function ToolsSection({ form, errors, change }: FormSectionProps): ReactNode {
  return (
    <div className="stack">
      <p className="muted">
        Tools that an AG-UI client offers its agent. When the agent calls one, a card in the chat
        asks you for the result. EOS does not support them.
      </p>
      <RowList
        noun="Tool"
        items={form.frontendTools}
        blank={{ name: '', description: '', parameters: '{ "type": "object", "properties": {} }' }}
        errorAt={(index) => errors[`frontendTools.${index}`]}
        onChange={(frontendTools) => change({ frontendTools })}
      >
        {({ name, description, parameters }, edit, label) => (
          <>
            <Input
              className="mono"
              aria-label={`${label} name`}
              placeholder="get_location"
              value={name}
              onChange={({ target }) => edit({ name: target.value })}
            />
            <Input
              aria-label={`${label} description`}
              placeholder="What it does"
              value={description}
              onChange={({ target }) => edit({ description: target.value })}
            />
            <TextArea
              className="mono"
              rows={4}
              aria-label={`${label} parameters, as a JSON Schema`}
              value={parameters}
              onChange={({ target }) => edit({ parameters: target.value })}
            />
          </>
        )}
      </RowList>
    </div>
  )
}
