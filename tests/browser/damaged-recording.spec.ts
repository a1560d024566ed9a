import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { serializeRecording } from '../../shared/formats/recording.ts'
import { answered, recordingOf, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { windowOf } from './window-page.ts'

test('a stored thread shows its damaged lines, and so do its exports', async ({ page, app }) => {
  const turn = (text) => ({ request: { text }, chunks: answered.map((frame) => sse(frame)) })
  const text = serializeRecording(recordingOf(turn('One'), turn('Two'), turn('Three')))
    .replace(/RUN_FINISHED.*/, '')
    .replace('"Two"', 'Two')
  writeFileSync(join(app.home, 'threads', '1.jsonl'), text)
  const killed = recordingOf({ ...turn('Killed'), chunks: [sse(answered[0])], close: null })
  writeFileSync(join(app.home, 'threads', '2.jsonl'), serializeRecording(killed))
  await page.reload()
  const ui = windowOf(page)
  await expect(ui.threads.getByTitle('Killed').getByLabel('unfinished')).toBeVisible()
  await ui.threads.getByTitle('Killed').click()
  await ui.ended(1, 'unfinished · at least')
  await ui.threads.getByTitle('One').click()
  await expect(ui.turn(1)).toContainText(/The recording is damaged here.*Turn 1 unfinished/s)
  await expect(ui.turn(2)).toContainText(/This message is damaged.*Hello/s)
  await ui.ended(3, 'completed')
  await ui.turn(1).getByTitle('Show this turn on the timeline').click()
  await expect(page.getByRole('list', { name: 'Lifecycle' })).toContainText(/unfinished$/)

  const summary = await app.api('POST', '/api/threads/1/export', { format: 'md' })
  expect(summary.text.match(/`recording-damaged`/g)).toHaveLength(2)
  const copy = await app.api('POST', '/api/threads/1/export', { format: 'jsonl', maskText: true })
  expect(copy.text.match(/"kind":"gap"/g)).toHaveLength(2)
})
