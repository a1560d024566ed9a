import type { ReactNode } from 'react'
import { useWorkbench } from '../workbench/store.ts'

export function Chat(): ReactNode {
  return <section aria-label="Chat">{useWorkbench().turn?.answer}</section>
}
