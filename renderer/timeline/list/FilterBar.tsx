import { FoldVertical, FunnelX } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { IconButton } from '../../ui/Button.tsx'
import { Input, Select } from '../../ui/Field.tsx'
import type { Controls } from '../controls.ts'
import { type Filter, isFiltering, NO_FILTER } from './filter.ts'

export interface FilterBarProps {
  controls: Controls
  groupsDeltas: boolean
  setGroupsDeltas(on: boolean): void
}

export function FilterBar({ controls, groupsDeltas, setGroupsDeltas }: FilterBarProps): ReactNode {
  const { index, filter, setFilter, searchField } = controls
  const idList = useId()
  const types = [...new Set([...index.types, filter.type])].filter(Boolean).sort()
  return (
    <div className="pane-bar timeline-tools filter-bar">
      <Input
        ref={searchField}
        type="search"
        aria-label="Filter by text"
        placeholder="Filter"
        value={filter.text}
        onChange={({ target }) => setFilter({ text: target.value })}
      />
      <Select
        aria-label="Filter by type"
        value={filter.type}
        onChange={({ target }) => setFilter({ type: target.value })}
      >
        <option value="">Any type</option>
        {types.map((type) => (
          <option key={type} value={type} label={type} />
        ))}
      </Select>
      <Input
        className="filter-id"
        aria-label="Filter by id"
        placeholder="Any id"
        list={idList}
        value={filter.id}
        onChange={({ target }) => setFilter({ id: target.value })}
      />
      <datalist id={idList}>
        {[...index.ids].map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <Select
        aria-label="Filter by severity"
        value={filter.severity}
        onChange={({ target }) => setFilter({ severity: target.value as Filter['severity'] })}
      >
        <option value="">Any severity</option>
        <option value="any">With a finding</option>
        <option value="error">Errors</option>
        <option value="warning">Warnings</option>
        <option value="note">Notes</option>
      </Select>
      <IconButton
        size="sm"
        icon={FoldVertical}
        label="Group consecutive deltas and heartbeats"
        aria-pressed={groupsDeltas}
        onClick={() => setGroupsDeltas(!groupsDeltas)}
      />
      <IconButton
        size="sm"
        icon={FunnelX}
        label="Clear the filters"
        disabled={!isFiltering(filter)}
        onClick={() => setFilter(NO_FILTER)}
      />
    </div>
  )
}
