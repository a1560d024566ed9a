import type { ReactNode } from 'react'
import type { Controls } from '../timeline/controls.ts'
import { Tabs } from '../ui/Tabs.tsx'
import { INSPECTOR_TABS } from './tabs.ts'
import './Inspector.css'

export function Inspector({ controls }: { controls: Controls }): ReactNode {
  const { turn, tab, setTab } = controls
  const tabs = INSPECTOR_TABS.filter(({ appliesTo }) => appliesTo?.(turn) ?? true).map(
    ({ id, label, Panel, Badge }) => ({
      id,
      label,
      badge: Badge && <Badge turn={turn} controls={controls} />,
      content: <Panel turn={turn} controls={controls} />,
    }),
  )
  return <Tabs className="inspector" label="Inspector" tabs={tabs} value={tab} onChange={setTab} />
}
