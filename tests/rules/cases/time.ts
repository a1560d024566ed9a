import { CORRECT_BODY, message, sse } from '../../support/turns.ts'

// The lifecycle machine decides when a limit has run out; its own tests use a simulated clock.
const exceeded = (limit, ms) => ({ kind: 'limit', limit, ms, t: ms })
const cutAt = (limit, ms, body) => ({
  body,
  during: [exceeded(limit, ms)],
  close: { reason: 'limit', t: ms },
})
const begun = sse(message('a1', 'Hello').slice(0, 2))

export default {
  'first-frame-late': {
    triggers: {
      'only heartbeats': { ...cutAt('first-frame', 10_000, ': ping\n\n'), says: '10 s' },
      'no response head': { ...cutAt('first-frame', 2000), head: null, chunks: [], says: 'head' },
    },
    nearMisses: {
      'a slow error page': {
        ...cutAt('first-frame', 10_000, '<html>'),
        head: { status: 504 },
        also: ['http-status'],
      },
    },
  },
  'heartbeat-gap': {
    triggers: {
      'two silences': {
        body: CORRECT_BODY,
        during: [exceeded('heartbeat', 15_000), exceeded('heartbeat', 15_000)],
        finding: { count: 2 },
      },
    },
    nearMisses: {
      'a silence while debugging': {
        body: CORRECT_BODY,
        at: 60_000,
        settings: { debugging: true },
      },
    },
  },
  'idle-timeout': {
    triggers: { 'a silence in a message': { ...cutAt('idle', 30_000, begun), says: '30 s' } },
    nearMisses: { 'Stop in a silence': { body: begun, close: { reason: 'stopped', t: 14_000 } } },
  },
  'run-timeout': {
    triggers: { 'an endless turn': { ...cutAt('run', 1_800_000, begun), says: '30 min' } },
    nearMisses: { 'another limit': { ...cutAt('idle', 30_000, begun), also: ['idle-timeout'] } },
  },
}
