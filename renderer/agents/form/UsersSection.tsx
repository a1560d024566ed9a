import type { ReactNode } from 'react'
import { Input } from '../../ui/Field.tsx'
import { Switch } from '../../ui/Switch.tsx'
import type { FormSectionProps } from '../agent-form.ts'
import { RowList } from './RowList.tsx'

export function UsersSection({ form, errors, change }: FormSectionProps): ReactNode {
  return (
    <div className="stack">
      <p className="muted">
        Switch between them with “as:” in the top bar. The first is the default; with none, no user
        id is sent. A user who reads transcripts may answer the questions in another user's thread.
      </p>
      <RowList
        noun="User"
        items={form.users}
        blank={{ id: '', name: '', readsTranscripts: false }}
        errorAt={(index) => errors[`users.${index}`]}
        onChange={(users) => change({ users })}
      >
        {({ id, name, readsTranscripts }, edit, label) => (
          <>
            <Input
              aria-label={`${label} name`}
              placeholder="Name"
              value={name}
              onChange={({ target }) => edit({ name: target.value })}
            />
            <Input
              className="mono"
              aria-label={`${label} id`}
              placeholder="userId"
              value={id}
              onChange={({ target }) => edit({ id: target.value })}
            />
            <Switch
              label="Reads transcripts"
              checked={readsTranscripts}
              onChange={(on) => edit({ readsTranscripts: on })}
            />
          </>
        )}
      </RowList>
    </div>
  )
}
