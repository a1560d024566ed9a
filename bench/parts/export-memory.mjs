import { statSync } from 'node:fs'
import { show } from '../figures.mjs'
import { exportThread, importLog, recordLongLog } from '../long-log.mjs'
import { CLI, makeFolder, peakMegabytes, REPORT_MEMORY, startService } from '../processes.mjs'

/** @typedef {import('../processes.mjs').Service} Service */

const SERVE = ['--max-old-space-size=1024', '--import', REPORT_MEMORY, CLI, 'serve', '--port', '0']

/**
 * @param {string} url
 * @param {string} input
 * @param {string[]} formats
 * @param {string[]} flags
 */
async function measureLog(url, input, formats, ...flags) {
  const path = await recordLongLog(url, input, ...flags)
  const logMegabytes = statSync(path).size / 1e6
  const home = makeFolder()

  /**
   * Each figure has a process of its own, whose peak includes its workers.
   * @param {string} what
   * @param {(app: Service) => Promise<unknown>} work
   */
  async function showPeak(what, work) {
    const app = await startService(SERVE, home)
    await work(app).finally(app.stop)
    show(
      `peak memory against the log: ${what}`,
      peakMegabytes(await app.stop()) / logMegabytes,
      '×',
      5,
    )
  }

  show(`a log of 1,000,000 frames (${input})`, logMegabytes, ' MB')
  let id = ''
  await showPeak('import', async (app) => {
    id = await importLog(app, path)
  })
  for (const maskText of [false, true]) {
    for (const format of formats) {
      const what = maskText ? `${format}, masked` : format
      await showPeak(what, (app) => exportThread(app, id, { format, maskText }))
    }
  }
}

/** @param {string} url */
export async function measure(url) {
  await measureLog(url, 'deltas 1000000', ['html', 'md', 'jsonl', 'yaml'])
  // These are slow to mask, and most of their memory is the fold's, whatever the format.
  await measureLog(url, 'tool-calls 250000', ['html', 'md'])
  await measureLog(url, 'ag-ui-tool-calls 250000', ['html'], '--profile', 'ag-ui')
  await measureLog(url, 'state-patches 1000000', ['html'])
  await measureLog(url, 'findings 1000000', ['md'])
}
