import { family } from './rule.ts'

export const recordingRules = family('Recording', [
  {
    id: 'recording-damaged',
    severity: 'warning',
    basis: 'inferred',
    summary: "A line of the recording cannot be read. This is not the agent's fault.",
    fix: 'Open an undamaged copy of the recording, or send the message again.',
    watch: ({ report, turn }) => ({
      gap() {
        if (turn.request.imported === 'har') {
          report({
            cause: 'not-saved',
            message: `The HAR file lacks ${turn.frameCount > 0 ? 'the end of ' : ''}this response, which is not the agent's fault. The rest of the turn is not checked.`,
            fix: 'Save the file after the response has ended. Chrome keeps the events of a broken or stopped stream only in a HAR file "with sensitive data". `turnscope watch` records every byte.',
          })
          return
        }
        const what = turn.request.action.type === 'lost' ? 'The request' : 'A line'
        const effect = turn.close
          ? 'Something that happened after the turn is missing.'
          : 'The rest of the turn is not checked, and its text and outcome may be wrong.'
        report({
          message: `${what} is damaged in the recording, which is not the agent's fault. ${effect}`,
        })
      },
    }),
  },
])
