import type { ReactNode } from 'react'
import { ID_FORMATS, type IdFormat } from '../../../shared/contract/id-format.ts'
import { LIMIT_NAMES, type LimitName } from '../../../shared/contract/limits.ts'
import { PROFILES } from '../../../shared/profiles/profiles.ts'
import { Field, Input, Select } from '../../ui/Field.tsx'
import { type FormSectionProps, limitText } from '../agent-form.ts'

const LIMIT_LABELS: Record<LimitName, string> = {
  'first-frame': 'First frame',
  heartbeat: 'Heartbeat (longest silence)',
  idle: 'Idle (silence that fails the turn)',
  run: 'Whole run',
}

const ID_LABELS: Record<IdFormat, string> = { uuid: 'UUIDs', number: 'Numbers of 18 digits' }

export function ContractSection({ form, errors, change }: FormSectionProps): ReactNode {
  const textFields = (group: 'ids' | 'decisions'): ReactNode => (
    <div className="form-columns">
      {Object.entries(form[group]).map(([key, value]) => (
        <Field key={key} label={key} error={errors[`${group}.${key}`]}>
          <Input
            className="mono"
            value={value}
            onChange={({ target }) => change({ [group]: { ...form[group], [key]: target.value } })}
          />
        </Field>
      ))}
    </div>
  )
  return (
    <div className="stack">
      <div>
        <h3 className="eyebrow">Time limits</h3>
        <p className="field-hint">Such as 500ms, 2s or 30min; or off. Empty keeps the default.</p>
      </div>
      <div className="form-columns">
        {LIMIT_NAMES.map((name) => (
          <Field key={name} label={LIMIT_LABELS[name]} error={errors[`limits.${name}`]}>
            <Input
              className="mono"
              placeholder={limitText(PROFILES[form.profile].limits[name])}
              value={form.limits[name]}
              onChange={({ target }) =>
                change({ limits: { ...form.limits, [name]: target.value } })
              }
            />
          </Field>
        ))}
      </div>
      <Field label="Thread and run ids" hint="An existing thread keeps its id.">
        <Select
          value={form.idFormat ?? ''}
          onChange={({ target }) =>
            change({ idFormat: ID_FORMATS.find((format) => format === target.value) ?? null })
          }
        >
          <option value="">
            {ID_LABELS[PROFILES[form.profile].idFormat]} (the profile's default)
          </option>
          {ID_FORMATS.map((format) => (
            <option key={format} value={format}>
              {ID_LABELS[format]}
            </option>
          ))}
        </Select>
      </Field>
      <h3 className="eyebrow form-heading">Ids in an EOS request</h3>
      {textFields('ids')}
      <div className="form-heading">
        <h3 className="eyebrow">Decision words in an EOS resume</h3>
        <p className="field-hint">The guide states only “authorized”. The others are inferred.</p>
      </div>
      {textFields('decisions')}
    </div>
  )
}
