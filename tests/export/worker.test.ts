import { readdirSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { reportDataIn } from '../../shared/export/report-data.ts'
import { parseRecording, serializeRecording } from '../../shared/formats/recording.ts'
import { foldRecording } from '../../shared/turn/thread-fold.ts'
import { apiClient } from '../support/api.ts'
import { startCli } from '../support/cli.ts'
import { tempDir } from '../support/platform.ts'
import { finished, message, recordingOf, sse } from '../support/turns.ts'

test('`serve` imports and exports a long thread in a small heap, and leaves no file behind', async () => {
  const [start, dear, zelda] = message('a1', 'Dear ', 'Zelda ')
  const chunks = [sse(start), ...Array(100).fill(sse(dear, zelda).repeat(500)), sse(finished)]
  const log = serializeRecording(recordingOf({ chunks: chunks.map((text) => Buffer.from(text)) }))
  const temporary = tempDir()
  const server = await startCli(['serve', '--port', '0'], {
    env: { NODE_OPTIONS: '--max-old-space-size=64', TMPDIR: temporary, TEMP: temporary },
  })
  onTestFinished(() => server.stop())
  const api = apiClient(server.url)

  const { thread } = await api('POST', '/api/threads/import', log)
  expect(thread).toMatchObject({ turns: 1, outcome: 'completed', errors: 1 })
  const request = { format: 'html', maskText: true }
  const route = `/api/threads/${thread.id}/export`
  const { text, changedRules } = await api('POST', route, request)
  const [turn] = foldRecording(parseRecording(reportDataIn(text).recordings[0])).turns
  expect(turn.answer).toBe('xxxx xxxxx '.repeat(50_000).replace('x', 'X'))
  expect(changedRules).toEqual([])

  // The server stays free: it answers while the export runs, and the caller can give up.
  const caller = new AbortController()
  const { headers, origin } = api
  const options = { method: 'POST', headers, body: JSON.stringify(request), signal: caller.signal }
  const abandoned = fetch(origin + route, options)
  await expect.poll(() => readdirSync(temporary)).toHaveLength(1)
  expect(await api('GET', '/api/threads')).toHaveLength(1)
  caller.abort()
  await expect(abandoned).rejects.toThrow('aborted')

  await expect(api('POST', '/api/threads/import', 'data: {}')).rejects.toMatchObject({
    status: 400,
  })
  await expect.poll(() => readdirSync(temporary), { timeout: 10_000 }).toEqual([])
})
