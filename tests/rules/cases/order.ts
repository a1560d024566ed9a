import { answered, call, finished, interrupted, message, result, sse } from '../../support/turns.ts'

const [start, content, end] = message('a1', 'Hello')
const error = { type: 'RUN_ERROR', message: 'No model.' }
const step = (type) => ({ type: `STEP_${type}`, stepName: 'plan' })
const reasoning = (messageId) => [
  { type: 'REASONING_MESSAGE_START', messageId },
  { type: 'REASONING_MESSAGE_CONTENT', messageId, delta: 'Hm.' },
  { type: 'REASONING_MESSAGE_END', messageId },
]
const lookup = [...call('t1', 'lookup', '{}'), result('t1')]
const approval = { id: 'i1', type: 'approval', message: 'Go on?' }
const file = { type: 'CUSTOM', name: 'file', value: { name: 'a', url: 'https://a.example/a' } }

export default {
  'run-started-sent': {
    triggers: { RUN_STARTED: [{ type: 'RUN_STARTED' }, ...answered] },
    nearMisses: { 'a step as the first frame': [step('STARTED'), step('FINISHED'), ...answered] },
  },
  'reasoning-end-sent': {
    triggers: { REASONING_END: [...reasoning('r1'), { type: 'REASONING_END' }, ...answered] },
    nearMisses: { 'reasoning without ids': [...reasoning(), ...reasoning(), ...answered] },
  },
  'missing-terminal': {
    triggers: {
      'a body that just ends': { body: sse(start, content), says: 'a1' },
      'a dropped socket': { body: sse(start, content), close: { reason: 'dropped' } },
      'an empty body': [],
    },
    nearMisses: {
      Stop: { body: sse(start, content), close: { reason: 'stopped' } },
      'an error as the only frame': [error],
    },
  },
  'frame-after-terminal': {
    triggers: {
      '[DONE]': { body: sse(answered, 'data: [DONE]\n\n'), says: '[DONE]', finding: { frame: 5 } },
      'a finish after an error': [error, finished],
      'a whole message': { body: sse(answered, message('a1', 'More')), finding: { count: 3 } },
    },
    nearMisses: { 'a heartbeat': [...answered, ': ping\n\n'] },
  },
  'stream-not-closed': {
    triggers: { 'an open connection': { body: sse(answered), close: { reason: 'lingered' } } },
    nearMisses: { 'a slow close': { body: sse(answered), close: { t: 1900 } } },
  },
  'not-open': {
    triggers: {
      'no start': { body: sse(content, content, end, finished), finding: { frame: 1, count: 3 } },
      'text after the end': { body: sse(start, content, end, content, finished), says: 'already' },
      'another id on the deltas': [start, { ...content, messageId: 'b' }, end, finished],
      'a step that only finishes': [step('FINISHED'), ...answered],
    },
    nearMisses: {
      'two calls that interleave': [
        ...call('t1', 'a', '{}').flatMap((frame, at) => [frame, call('t2', 'b', '{}')[at]]),
        ...[result('t2'), result('t1'), ...answered],
      ],
    },
  },
  'duplicate-id': {
    triggers: {
      'a message id used twice': [...message('a1', 'One'), ...answered],
      'one id for reasoning and text': [...reasoning('a1'), ...answered],
      'a call id used twice': [...lookup, ...lookup, ...answered],
    },
    nearMisses: {
      'one id for a call and a message': [...call('a1', 'lookup'), result('a1'), ...answered],
      'the same id on the next turn': { earlier: [sse(answered)], body: sse(answered) },
    },
  },
  'unclosed-block': {
    triggers: {
      'an open message': { body: sse(start, content, finished), says: 'TEXT_MESSAGE_END' },
      'an open step at an error': { body: sse(step('STARTED'), error), says: 'STEP_FINISHED' },
    },
    nearMisses: {
      'a step around the answer': [
        step('STARTED'),
        start,
        content,
        end,
        step('FINISHED'),
        finished,
      ],
    },
  },
  'text-open-at-tool-call': {
    triggers: { 'a call inside a message': [start, content, ...lookup, content, end, finished] },
    nearMisses: {
      'text on both sides of a call': [...message('a0', 'Wait.'), ...lookup, ...answered],
    },
  },
  'empty-answer': {
    triggers: {
      'a bare finish': [finished],
      'only invisible text': [...message('a1', ' \n', '\u200b'), finished],
    },
    nearMisses: {
      'only a file': [file, finished],
      'only an interrupt': [interrupted(approval)],
      'a blank delta among others': [...message('a1', ' ', '0'), finished],
    },
  },
  'tool-after-answer': {
    triggers: {
      'a call last': { body: sse(start, content, end, lookup, finished), says: 'lookup' },
    },
    nearMisses: {
      'a call last in a pause': [start, content, end, ...call('t1', 'pay'), interrupted(approval)],
    },
  },
  'tool-args-not-json': {
    triggers: {
      'a Python dict': [...call('t1', 'lookup', "{'a': 1}"), result('t1'), ...answered],
      'two calls merged': {
        body: sse(call('t1', 'a', '{}', '{}'), result('t1'), answered),
        says: 'parallel',
      },
    },
    nearMisses: {
      'JSON in pieces': [...call('t1', 'lookup', '{"a"', ':1}'), result('t1'), ...answered],
      'no arguments': [...call('t1', 'lookup'), result('t1'), ...answered],
    },
  },
  'tool-result-missing': {
    triggers: { 'a success without the result': [...call('t1', 'lookup'), ...answered] },
    nearMisses: { 'an error without the result': [...call('t1', 'lookup'), error] },
  },
  'tool-result-unknown': {
    triggers: {
      'a result alone': [result('t9'), ...answered],
      'a call of a turn that is not resumed': {
        earlier: [sse(lookup, answered)],
        body: sse(result('t1'), answered),
      },
    },
    nearMisses: {
      'a call of the resumed turn': {
        earlier: [sse(call('t1', 'pay'), interrupted(approval))],
        request: { action: { type: 'resume', of: 1 } },
        body: sse(result('t1'), answered),
      },
    },
  },
}
