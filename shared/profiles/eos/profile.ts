import type { Profile } from '../profile.ts'
import { createEosReader } from './frames.ts'
import { conclude } from './interrupts.ts'
import { readRequest, requestProblems } from './read-request.ts'
import { buildRequest } from './request.ts'

export const eos: Profile = {
  id: 'eos',
  title: 'EOS',
  limits: { 'first-frame': 10_000, heartbeat: 15_000, idle: 30_000, run: 30 * 60_000 },
  idFormat: 'number',
  runUrl: (base) => endpoint(base, 'runs'),
  healthUrl: (base) => endpoint(base, 'health'),
  buildRequest,
  userTextOf: ({ input }) => (typeof input === 'string' ? input : ''),
  readRequest,
  requestProblems,
  createReader: createEosReader,
  createConversation: () => null,
  conclude,
  stateKeys: ['todos', 'artifacts', 'files'],
  ownFrames: {
    opening: 'RUN_STARTED',
    after: new Map([['REASONING_MESSAGE_END', 'REASONING_END']]),
  },
  checks: [
    'endpoints',
    'auth',
    'first-frame',
    'context',
    'clean-ending',
    'heartbeat',
    'idempotency',
    'thread-isolation',
    'fork-isolation',
    'long-ids',
    'stop-recovery',
    'expired-link',
    'fork-history',
    'concurrency',
    'unicode',
    'restart',
    'stop-cancels',
    'model-failure',
    'tool-call',
    'stop-in-tool',
    'reject',
    'message-over-pause',
    'approve-once',
  ],
  severalRuns: false,
  abandonsPauses: false,
  joinsDataLines: false,
  reopensBlocks: false,
  errorClosesBlocks: false,
}

/** The reverse of `runUrl`. */
export function baseUrlOf(runUrl: string): string {
  return runUrl.replace(/\/runs\/?(?=$|\?)/, '')
}

function endpoint(base: string, path: string): string {
  const url = new URL(base)
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/${path}`
  url.hash = ''
  return url.href
}
