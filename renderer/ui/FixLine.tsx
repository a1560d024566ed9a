import type { ReactNode } from 'react'
import { CodeText } from './CodeText.tsx'
import './FixLine.css'

export function FixLine({ fix }: { fix: string }): ReactNode {
  return (
    <p className="fix-line">
      <strong>Fix</strong> <CodeText text={fix} />
    </p>
  )
}
