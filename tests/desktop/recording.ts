import { serializeRecording } from '../../shared/formats/recording.ts'
import { finished, message, recordingOf, sse } from '../support/turns.ts'

export const RECORDED_ANSWER = 'Opened from the desktop'

export const RECORDING = serializeRecording(
  recordingOf(sse(message('a1', RECORDED_ANSWER), finished)),
)
