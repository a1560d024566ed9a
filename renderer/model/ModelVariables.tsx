import type { ReactNode } from 'react'
import type { ModelInfo } from '../../shared/api/model.ts'
import { Part } from '../inspector/Part.tsx'
import { setVariable } from '../ui/shell.ts'

export function variableLines({ variables }: ModelInfo): string {
  return Object.entries(variables)
    .map(([name, value]) => setVariable(name, value))
    .join('\n')
}

/** The environment variables that point an agent at Turnscope's model, to be set by hand. */
export function ModelVariables({ model }: { model: ModelInfo }): ReactNode {
  const text = variableLines(model)
  return (
    <Part title="Set these, then start your agent" copy={{ label: 'Copy the lines to set', text }}>
      <pre className="code-block">{text}</pre>
    </Part>
  )
}
