import { ChevronDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { useApp } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { Menu, MenuItem, MenuLabel } from '../ui/Menu.tsx'

export function UserPicker(): ReactNode {
  const { agent, user, chooseUser } = useApp()
  if (!user) return null
  return (
    <Menu
      trigger={
        <Button variant="ghost" className="top-bar-picker">
          <span className="muted">as: </span>
          <span className="truncate">{user.name}</span>
          <ChevronDown aria-hidden />
        </Button>
      }
    >
      <MenuLabel>Send turns as</MenuLabel>
      {agent.settings.users.map(({ id, name }) => (
        <MenuItem
          key={id}
          checked={id === user.id}
          hint={<code>{id}</code>}
          onSelect={() => chooseUser(id)}
        >
          {name}
        </MenuItem>
      ))}
    </Menu>
  )
}
