import { CORRECT_BODY, message, result, sse } from '../../support/turns.ts'

const gap = { kind: 'gap' }
const begun = sse(message('a1', 'Hello').slice(0, 2))
const resume = { action: { type: 'resume', of: 1 } }
const patch = { type: 'STATE_DELTA', delta: [{ op: 'remove', path: '/todos/0' }] }

export default {
  'recording-damaged': {
    triggers: {
      'a gap in place of the end': { body: begun, during: [gap], says: 'not checked' },
      'a gap after the turn': { body: CORRECT_BODY, after: [gap], says: 'after the turn' },
      'a gap after a fault, which stays': {
        body: `data: {oops}\n\n${begun}`,
        during: [gap],
        also: ['frame-not-json'],
      },
    },
    nearMisses: {
      'a crash of Turnscope': { body: begun, close: { reason: 'abandoned' } },
      'a later turn that builds on what was lost': {
        earlier: [{ body: begun, during: [gap] }],
        request: resume,
        body: sse(result('lost-call'), patch, CORRECT_BODY),
      },
    },
  },
}
