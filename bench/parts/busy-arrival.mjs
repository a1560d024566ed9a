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
    const id = await importLog(app, path)
    const works = {
      'an import': () => importLog(app, path),
      'a masked export': () => exportThread(app, id, { format: 'html', maskText: true }),
    }
    for (const [name, work] of Object.entries(works)) {
      const errors = await errorsDuring({ app, home, url, turns: 1 }, work)
      show(`error in arrival time during ${name}, p95`, percentile(errors, 0.95), ' ms', 5)
      show('  worst', percentile(errors, 1), ' ms', 100)
    }
  } finally {
    await app.stop()
  }
}
