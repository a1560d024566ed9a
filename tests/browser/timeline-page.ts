import { serializeRecording } from '../../shared/formats/recording.ts'
import { call, interrupted, message, recordingOf, result, sse } from '../support/turns.ts'
import { expect } from './fixtures.ts'

const chunk = (t, ...frames) => ({ kind: 'chunk', t, text: sse(...frames) })
const phase = (t, phase) => ({ kind: 'phase', t, phase })
const [start, ...deltas] = message('a1', 'Order 1042 ', 'came to ', '42 USD.').slice(0, -1)
const snapshot = (content, more) => ({
  type: 'STATE_SNAPSHOT',
  snapshot: { todos: [{ content, status: 'pending' }], ...more },
})

/** A slow call, state, a message left open, and an approval that was rejected. */
export const REFUND_TURN = {
  request: { text: 'Refund it' },
  chunks: [],
  head: { t: 5 },
  during: [
    phase(5, 'waiting'),
    chunk(100, snapshot('Look it up'), call('t1', 'lookup_order', '{"order":1042}')),
    phase(100, 'streaming'),
    chunk(6000, ': ping\n\n'),
    chunk(12_100, result('t1', '{"total":42}'), snapshot('Pay it back', { scratch: 1 })),
    chunk(12_200, call('t2', 'refund', '{}'), start),
    ...deltas.map((delta, index) => chunk(12_300 + index * 100, delta)),
    chunk(12_600, interrupted({ id: 'i1', type: 'approval', message: 'Pay?', toolCallId: 't2' })),
    phase(12_600, 'closing'),
  ],
  close: { t: 12_610 },
  after: [
    { kind: 'policy', t: 12_610, interruptId: 'i1', ask: true, setting: 'default' },
    { kind: 'reply', t: 12_610, interruptId: 'i1', decision: 'rejected', by: { userId: '7' } },
  ],
}

export function partsOf(page) {
  const timeline = page.getByRole('region', { name: 'Timeline' })
  const list = timeline.getByRole('tree')
  return {
    timeline,
    list,
    chat: page.getByRole('log', { name: 'Messages' }),
    rows: list.getByRole('treeitem'),
    selectedRow: list.getByRole('treeitem', { selected: true }),
    spans: timeline.getByRole('listbox', { name: 'Spans' }).getByRole('option'),
    ruler: timeline.getByRole('slider', { name: 'Playhead' }),
    state: timeline.getByRole('list', { name: 'Lifecycle' }).locator('[aria-current]'),
    panel: timeline.getByRole('tabpanel'),
    tab: (name) => timeline.getByRole('tab', { name }),
    button: (name) => timeline.getByRole('button', { name }),
  }
}

async function show(page, title) {
  await page.getByRole('navigation', { name: 'Threads' }).getByText(title).first().click()
  const parts = partsOf(page)
  await expect(parts.list).toBeVisible()
  return parts
}

/** Recorded turns have fixed times, independent of the machine's speed. */
export async function openTurns(page, app, ...turns) {
  const text = serializeRecording(recordingOf(...turns))
  const { thread } = await app.api('POST', '/api/threads/import', text)
  return show(page, thread.title)
}

export async function sendTo(page, app, settings, text) {
  const agent = await app.addAgent(settings)
  const thread = await app.api('POST', '/api/threads', { agentId: agent.id })
  await app.api('POST', `/api/threads/${thread.id}/turns`, { type: 'send', text })
  return show(page, text)
}
