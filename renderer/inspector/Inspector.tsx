import { PanelBottomClose, PanelBottomOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Controls } from '../timeline/controls.ts'
import { IconButton } from '../ui/Button.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { tabsFor } from './tabs.ts'
import './Inspector.css'

export function Inspector({ controls }: { controls: Controls }): ReactNode {
  const { turn, tab, setTab, enlarged, setEnlarged } = controls
  const tabs = tabsFor(turn).map(({ id, label, Panel, Badge }) => ({
    id,
    label,
    badge: Badge && <Badge turn={turn} controls={controls} />,
    content: <Panel turn={turn} controls={controls} />,
  }))
  return (
    <Tabs
      className="inspector"
      label="Inspector"
      tabs={tabs}
      value={tab}
      onChange={setTab}
      actions={
        <IconButton
          size="sm"
          icon={enlarged ? PanelBottomClose : PanelBottomOpen}
          label="Enlarge the inspector"
          aria-pressed={enlarged}
          onClick={() => setEnlarged(!enlarged)}
        />
      }
    />
  )
}
