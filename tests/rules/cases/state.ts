import { answered, sse } from '../../support/turns.ts'

const snapshot = (state) => ({ type: 'STATE_SNAPSHOT', state })
const patch = (...delta) => ({ type: 'STATE_DELTA', delta })
const addTodo = patch({ op: 'add', path: '/todos/-', value: 'Call back' })
const file = (url) => sse({ type: 'CUSTOM', name: 'file', value: { name: 'a.csv', url } }, answered)

export default {
  'state-key-dropped': {
    triggers: {
      'a snapshot': { body: sse(snapshot({ todos: [], cart: 1 }), answered), says: '`cart`' },
      'a patch under a dropped key': [
        patch({ op: 'replace', path: '/cart/0', value: 1 }),
        ...answered,
      ],
    },
    nearMisses: {
      'the three keys': [snapshot({ todos: [], artifacts: [], files: {} }), ...answered],
    },
  },
  'state-patch-failed': {
    triggers: {
      'a path that is not there': { body: sse(addTodo, answered), says: '/todos' },
      'an object for a patch': [{ type: 'STATE_DELTA', delta: { todos: [] } }, ...answered],
      'an activity': [
        { type: 'ACTIVITY_DELTA', patch: [{ op: 'remove', path: '/a' }] },
        ...answered,
      ],
    },
    nearMisses: {
      'state from the turn before': {
        earlier: [sse(snapshot({ todos: [] }), answered)],
        body: sse(addTodo, answered),
      },
    },
  },
  'file-url': {
    triggers: {
      'no URL': { body: file(undefined) },
      'a relative URL': { body: file('/files/a.csv'), says: 'relative' },
      'a file: URL': { body: file('file:///a.csv') },
      'an artifact': [snapshot({ artifacts: [{ name: 'a.csv', url: 'a.csv' }] }), ...answered],
      localhost: { body: file('http://localhost:8000/a'), finding: { severity: 'note' } },
      'a private address in production': {
        body: file('https://10.0.0.1/a'),
        settings: { production: true },
        finding: { severity: 'warning' },
      },
    },
    nearMisses: {
      'a public URL': { body: file('https://files.example.com/a.csv') },
      'a URL that a patch adds': [
        snapshot({ artifacts: [{ name: 'a.csv' }] }),
        patch({ op: 'add', path: '/artifacts/0/url', value: 'https://files.example.com/a' }),
        ...answered,
      ],
    },
  },
}
