import { expect, test } from 'vitest'
import { renderReport } from '../../electron/platform/export/report.ts'
import { reportDataIn } from '../../shared/export/report-data.ts'
import { answer } from '../support/raw-agent.ts'
import { HEADERS, logged, TOKEN } from './support.ts'

const said = `Zelda ${TOKEN}`
const options = {
  recordings: [logged(HEADERS, answer(said)), logged([], answer(said))],
  title: said,
  checks: [{ id: 'a', title: said, group: said, verdict: 'fail', detail: said, fix: said }],
}

test('what one thread gives away is masked in the others, the title and the results', async () => {
  const data = JSON.stringify(reportDataIn(await renderReport(options)))
  expect(data).not.toContain(TOKEN)
  expect(data.match(/Zelda MASKED/g)).toHaveLength(7)
})

test('masked text is masked in the title and the results too', async () => {
  expect(await renderReport({ ...options, maskText: true })).not.toContain('Zelda')
})
