import type { ReactNode } from 'react'

export interface SectionProps {
  title: string
  note?: string
  children: ReactNode
}

export function Section({ title, note, children }: SectionProps): ReactNode {
  return (
    <section className="compare-section" aria-label={title}>
      <h3>
        {title} <span className="muted">{note}</span>
      </h3>
      {children}
    </section>
  )
}
