import { isNode, parseDocument } from 'yaml'
import { SCENARIO_VERSION } from './schema.ts'

export const NEW_SCENARIO = `version: ${SCENARIO_VERSION}
name: New scenario
steps:
  - send: Hello
    expect: { outcome: completed }
  # - send: Refund order 1042
  #   expect: { interrupt: approval }
  # - decide: reject
  #   expect: { answer: { contains: not refunded } }
`

/** Changes nothing else, so comments and layout stay as the user wrote them. */
export function withName(text: string, name: string): string {
  const value = JSON.stringify(name)
  const old = parseDocument(text).get('name', true)
  if (!isNode(old) || !old.range) return text.replace(/^(?=version:)/m, () => `name: ${value}\n`)
  const [start, end] = old.range
  // A block scalar ends after its last line break.
  return text.slice(0, start) + value + text.slice(start + text.slice(start, end).trimEnd().length)
}
