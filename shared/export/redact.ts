import type { Header } from '../api/types.ts'
import type { Recording } from '../formats/recording.ts'
import { maskRecording } from './mask/recording.ts'
import { type Masked, Redactor } from './redactor.ts'

export interface RedactOptions {
  /** Masks all message text as well. */
  maskText?: boolean
  /** The agent's headers, where they are at hand. A recording notes its echoes itself. */
  headers?: readonly Header[]
}

export interface Redaction {
  recording: Recording
  masked: Masked[]
}

/** The recording as it may leave this machine. */
export function redactRecording(
  recording: Recording,
  { maskText = false, headers }: RedactOptions = {},
): Redaction {
  const redactor = new Redactor([recording], headers)
  const redacted = redactor.recording(recording)
  return { recording: maskText ? maskRecording(redacted) : redacted, masked: redactor.masked }
}

/** Masks the secrets of the recordings in any other text, such as a finding that quotes one. */
export function redactorFor(
  recordings: readonly Recording[],
  headers?: readonly Header[],
): (text: string) => string {
  const redactor = new Redactor(recordings, headers)
  return (text) => redactor.text(text)
}
