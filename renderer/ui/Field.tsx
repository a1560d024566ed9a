import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from 'react'
import { CodeText } from './CodeText.tsx'
import { classNames } from './class-names.ts'
import './Field.css'

export interface FieldProps {
  label: string
  hint?: ReactNode
  error?: string | null
  /** One `Input`, `TextArea` or `Select`. */
  children: ReactElement<ComponentProps<'input'>>
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  const id = useId()
  const note = error || hint
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, {
        id,
        'aria-invalid': Boolean(error),
        'aria-describedby': note ? `${id}-note` : undefined,
      })}
      {note && (
        <p id={`${id}-note`} className={error ? 'field-error' : 'field-hint'}>
          {note}
        </p>
      )}
    </div>
  )
}

/** An error below a form. Renders nothing without a message. */
export function FormError({ text }: { text: string | null }): ReactNode {
  return (
    text && (
      <p className="field-error" role="alert">
        <CodeText text={text} />
      </p>
    )
  )
}

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <input
      className={classNames('control', className)}
      autoComplete="off"
      spellCheck={false}
      {...rest}
    />
  )
}

export function TextArea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea className={classNames('control', className)} spellCheck={false} {...rest} />
}

/** Its children are `<option>`s. */
export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return <select className={classNames('control', className)} {...rest} />
}
