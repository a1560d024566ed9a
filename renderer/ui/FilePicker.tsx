import type { ReactNode, Ref } from 'react'

export interface FilePickerProps {
  /** `ref.current.click()` opens it. */
  ref: Ref<HTMLInputElement>
  label: string
  onFiles(files: File[]): void
}

export function FilePicker({ ref, label, onFiles }: FilePickerProps): ReactNode {
  return (
    <input
      ref={ref}
      type="file"
      aria-label={label}
      multiple
      hidden
      onChange={({ target }) => {
        onFiles([...(target.files ?? [])])
        // Otherwise the same file could not be picked twice in a row.
        target.value = ''
      }}
    />
  )
}
