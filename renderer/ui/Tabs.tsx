import { Tabs as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { classNames } from './class-names.ts'
import './Tabs.css'

export interface Tab {
  id: string
  label: string
  /** After the label, such as a count. */
  badge?: ReactNode
  /** Mounted only while its tab is chosen. */
  content: ReactNode
}

export interface TabsProps {
  label: string
  tabs: readonly Tab[]
  value: string
  onChange(id: string): void
  /** Shown at the end of the tab bar. */
  actions?: ReactNode
  className?: string
}

/** Fills its parent's height; the panel scrolls. */
export function Tabs({ label, tabs, value, onChange, actions, className }: TabsProps): ReactNode {
  const chosen = tabs.find((tab) => tab.id === value) ?? tabs[0]
  return (
    <Radix.Root
      className={classNames('tabs', className)}
      value={chosen?.id}
      onValueChange={onChange}
    >
      <div className="tabs-bar">
        <Radix.List className="tabs-list" aria-label={label}>
          {tabs.map((tab) => (
            <Radix.Trigger key={tab.id} className="tabs-tab" value={tab.id}>
              {tab.label}
              {tab.badge}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {actions}
      </div>
      {chosen && (
        <Radix.Content key={chosen.id} className="tabs-panel" value={chosen.id}>
          {chosen.content}
        </Radix.Content>
      )}
    </Radix.Root>
  )
}
