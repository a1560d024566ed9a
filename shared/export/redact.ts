import type { RecordingSource } from '../formats/recording.ts'
import type { Header } from '../formats/settings.ts'
import { Redactor } from './redactor.ts'

/** Masks the secrets of the recordings in any other text, such as a finding that quotes one. */
export function redactorFor(
  recordings: readonly RecordingSource[],
  headers?: readonly Header[],
): (text: string) => string {
  const redactor = new Redactor(recordings, headers)
  return (text) => redactor.text(text)
}
