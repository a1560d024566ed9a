import type { ReactNode } from 'react'
import { useWorkbench } from '../workbench/store.ts'

export function Timeline(): ReactNode {
  const { turn } = useWorkbench()
  return (
    <section aria-label="Timeline">
      <ol>
        {turn?.rows.slice(-200).map((row) => (
          <li key={row.index}>{row.type}</li>
        ))}
      </ol>
    </section>
  )
}
