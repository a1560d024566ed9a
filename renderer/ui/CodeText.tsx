import { createElement, type ReactNode } from 'react'
import './CodeText.css'

/** Plain text in which backticks mark code, as in a finding. Nothing else is markup. */
export function CodeText({ text }: { text: string }): ReactNode {
  const parts = text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? createElement('code', null, part) : part))
  return createElement('span', { className: 'code-text' }, ...parts)
}
