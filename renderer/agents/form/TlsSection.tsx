import type { ReactNode } from 'react'
import { Field, Input } from '../../ui/Field.tsx'
import type { AgentForm, FormSectionProps } from '../agent-form.ts'
import { PemFile } from './PemFile.tsx'

export function TlsSection({ form, change }: FormSectionProps): ReactNode {
  const { connection: draft, storedConnection: stored } = form
  const edit = (changes: AgentForm['connection']): void =>
    change({ connection: { ...draft, ...changes } })
  return (
    <div className="stack">
      <p className="muted">
        For turns and health calls. Keys and passwords stay in one owner-only file.
      </p>
      <PemFile
        label="Certificate authority"
        placeholder="The public authorities are trusted."
        stored={stored.ca}
        text={draft.ca}
        onChange={(ca) => edit({ ca })}
      />
      <PemFile
        label="Client certificate"
        placeholder="None. Mutual TLS needs one."
        stored={stored.cert}
        text={draft.cert}
        onChange={(cert) => edit(cert ? { cert } : { cert, key: '' })}
      />
      <PemFile
        label="Client key"
        placeholder="None. It may also be in the certificate's file."
        stored={stored.hasKey ? 'Stored' : null}
        text={draft.key}
        onChange={(key) => edit({ key })}
      />
      {/ENCRYPTED/.test(draft.key || draft.cert || '') && (
        <Field label="Passphrase of the key" hint="Used once: the key is stored without it.">
          <Input
            type="password"
            value={draft.passphrase ?? ''}
            onChange={({ target }) => edit({ passphrase: target.value })}
          />
        </Field>
      )}
      <div className="form-columns">
        <Field label="Proxy" hint="If empty, HTTPS_PROXY is used for https.">
          <Input
            className="mono"
            placeholder="http://proxy.example:3128"
            value={draft.proxy ?? stored.proxy}
            onChange={({ target }) => edit({ proxy: target.value })}
          />
        </Field>
        <Field label="No proxy for" hint="If empty, NO_PROXY. Loopback is never proxied.">
          <Input
            className="mono"
            placeholder="corp.example, 10.0.0.0/8"
            value={draft.noProxy ?? stored.noProxy}
            onChange={({ target }) => edit({ noProxy: target.value })}
          />
        </Field>
      </div>
    </div>
  )
}
