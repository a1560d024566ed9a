import { shown, withPage } from '../browser.mjs'
import { byTurns, median, show } from '../figures.mjs'
import { makeFolder, post, startApp } from '../processes.mjs'

/**
 * @param {string} url
 * @param {number} threads
 */
async function homeWith(url, threads) {
  const home = makeFolder()
  const app = await startApp(home)
  /** @type {{ id: string }} */
  const agent = await post(app, 'agents', { settings: { name: 'Benchmark', url }, headers: [] })
  for (let made = 0; made < threads; made++) {
    /** @type {{ id: string }} */
    const { id } = await post(app, 'threads', { agentId: agent.id })
    await post(app, `threads/${id}/turns`, { type: 'send', text: 'deltas 100' })
  }
  await app.stop()
  return home
}

/** @param {string} url */
export async function measure(url) {
  const [empty, full] = [await homeWith(url, 0), await homeWith(url, 1000)]
  const [none = [], many = []] = await withPage((page) => {
    /**
     * @param {string} home
     * @param {string} listed
     */
    async function start(home, listed) {
      const began = performance.now()
      const app = await startApp(home)
      await page.goto(app.url)
      await shown(page, 'nav', listed)
      await shown(page, 'textarea')
      const ms = performance.now() - began
      await page.goto('about:blank')
      await app.stop()
      return ms
    }
    return byTurns(9, [() => start(empty, ''), () => start(full, 'deltas 100')])
  })
  show('start to a usable window, no threads', median(none), ' ms')
  show('with 1,000 threads', median(many) / median(none), '×', 1.2)
}
