import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import Markdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test } from 'vitest'
import { turnsHeading } from '../../shared/export/heading.ts'
import { checksSummary, markdownSummary } from '../../shared/export/summary.ts'
import { foldRecording } from '../../shared/turn/thread-fold.ts'
import { answer } from '../support/raw-agent.ts'
import { finished, HEADER, message, recordingOf, sse } from '../support/turns.ts'

const summaryOf = (...turns) => markdownSummary(recordingOf(...turns))

test('it gives the findings, the ids, the time and the frames around the fault', () => {
  const frames = message('a1', 'one', 'two', 'three', 'four').slice(0, -1)
  const summary = summaryOf(answer('Fine'), sse(frames, finished))
  expect(summary).toContain('## Turnscope: 1 error in 2 turns')
  expect(summary).not.toContain('Turn 1')
  for (const fact of ['918273645500771202', HEADER.threadId, HEADER.createdAt, 'Fix: ']) {
    expect(summary).toContain(fact)
  }
  expect(summary).toContain('**error** `unclosed-block` (stated, frame 6)')
  expect(summary).toMatch(/#4 .*"three".*\n.*#5 .*\n> #6 .*RUN_FINISHED/)
  expect(summary).not.toContain('"two"')
})

test('each faulty turn has its own frames, wherever its fault is', () => {
  const stray = (delta) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'b1', delta })
  const fine = message('a1', 'one', 'two', 'three')
  const summary = summaryOf(
    { chunks: [stray('early'), ...fine, finished].map((frame) => sse(frame)) },
    answer('Fine'),
    { chunks: [...fine, stray('late'), finished].map((frame) => sse(frame)) },
  )
  expect(summary).toMatch(/Turn 1.*> #1 [^\n]*"early".*#3 [^\n]*"one"[^\n]*\n```.*Turn 3/s)
  expect(summary).toMatch(/Turn 3.*> #6 [^\n]*"late".*#7 [^\n]*RUN_FINISHED/s)
})

test('a failed turn with no finding gives its error code', () => {
  const summary = summaryOf(sse({ type: 'RUN_ERROR', message: 'No model', code: 'E42' }))
  expect(summary).toMatch(/Error code: `E42`.*RUN_ERROR/s)
})

const begun = sse(message('a1', 'Hel').slice(0, -1))

test.each([
  ['no error or warning in 1 turn', 'success', [answer('Fine')]],
  ['1 of 2 turns failed', 'error', [answer('Fine'), sse({ type: 'RUN_ERROR', message: 'No' })]],
  ['1 of 1 turn stopped', 'note', [{ body: begun, close: { reason: 'stopped' } }]],
  ['1 of 1 turn unfinished', 'note', [{ body: begun, close: { reason: 'abandoned' } }]],
  ['1 of 1 turn unfinished', 'note', [{ body: begun, close: null }]],
  ['no turn', 'note', []],
])('the heading of a report and a summary says: %s', (text, tone, turns) => {
  expect(turnsHeading(foldRecording(recordingOf(...turns)).turns)).toEqual({ text, tone })
  expect(summaryOf(...turns)).toContain(`## Turnscope: ${text}\n`)
})

test('the summary of a check tells its verdict, though its thread has no finding', () => {
  const checks = [
    { id: 'auth', verdict: 'fail', detail: 'Anyone may call.', fix: 'Check the header.' },
    { id: 'health', verdict: 'pass', detail: 'Healthy.' },
  ]
  const summary = checksSummary({ checks, cancelled: true }, recordingOf(answer('Fine')))
  expect(summary).toMatch(/^## Turnscope: Cancelled, 1 failed, 1 passed\n/)
  expect(summary).toMatch(/`auth`: Anyone may call.*Fix: Check the header.*Turn 1: completed/s)
  expect(summary).not.toContain('no error')
})

test('markup from the agent, the user or a recording stays text', () => {
  const markup = '``` ` \n```\n# Head <img src=x> [a](b) ![a](b) ~~c~~ _d_ \u001b[2J'
  const summary = summaryOf(
    {
      request: { text: markup, runId: markup },
      body: sse(`${markup}\n\n`, { type: 'RUN_ERROR', message: markup, code: markup }),
    },
    { head: null, close: { reason: 'unreachable', detail: markup, fix: markup } },
  )
  const html = renderToStaticMarkup(
    createElement(Markdown, { remarkPlugins: [remarkGfm] }, summary),
  )
  const tags = new Set(Array.from(html.matchAll(/<(\w+)/g), ([, tag]) => tag))
  expect([...tags].sort().join(' ')).toBe('blockquote code h2 h3 li p pre strong ul')
  expect(html.match(/<pre>/g)).toHaveLength(2)
  expect(summary).not.toContain('\u001b')
})
