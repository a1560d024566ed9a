import { setTimeout as sleep } from 'node:timers/promises'
import { errorsDuring } from '../arrivals.mjs'
import { percentile, show } from '../figures.mjs'
import { exportThread, importLog, recordLongLog } from '../long-log.mjs'
import { makeFolder, startApp } from '../processes.mjs'

/** @param {string} url */
export async function measure(url) {
  const path = await recordLongLog(url)
  const home = makeFolder()
  const app = await startApp(home)
  try {
    const works = {
      'error in arrival time with 100 turns at once, p95': () => sleep(10_000),
      '  during an import and an export': async () =>
        exportThread(app, await importLog(app, path), { format: 'html', maskText: false }),
    }
    for (const [name, work] of Object.entries(works)) {
      const errors = await errorsDuring({ app, home, url, turns: 100 }, work)
      show(name, percentile(errors, 0.95), ' ms', 10)
    }
  } finally {
    await app.stop()
  }
}
