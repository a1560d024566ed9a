import { Switch as Radix } from 'radix-ui'
import { type ReactNode, useId } from 'react'
import './Switch.css'

export interface SwitchProps {
  label: string
  hint?: ReactNode
  checked: boolean
  disabled?: boolean
  onChange(checked: boolean): void
}

export function Switch({ label, hint, onChange, ...rest }: SwitchProps): ReactNode {
  const id = useId()
  return (
    <div className="switch">
      <Radix.Root
        id={id}
        className="switch-track"
        aria-describedby={hint ? `${id}-hint` : undefined}
        onCheckedChange={onChange}
        {...rest}
      >
        <Radix.Thumb className="switch-thumb" />
      </Radix.Root>
      <label htmlFor={id}>{label}</label>
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  )
}
