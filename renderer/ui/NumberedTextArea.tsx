import type { ComponentProps, ReactNode } from 'react'
import './NumberedTextArea.css'

/** A hidden copy of the text wraps like the text area, and positions the line numbers. */
export function NumberedTextArea(props: ComponentProps<'textarea'> & { value: string }): ReactNode {
  return (
    <div className="numbered-text">
      <div className="numbered-text-page">
        <div aria-hidden>
          {props.value.split('\n').map((line, index) => (
            <div key={index} data-line={index + 1}>
              {line}
            </div>
          ))}
        </div>
        <textarea spellCheck={false} {...props} />
      </div>
    </div>
  )
}
