import { shown, withPage } from '../browser.mjs'
import { byTurns, median, percentile, show } from '../figures.mjs'
import { recordLongLog } from '../long-log.mjs'
import { post, senderTimes, startApp } from '../processes.mjs'

/** @typedef {import('../browser.mjs').Page} Page */

const FRAMES = 100_000
/** The page keys move the playhead by a tenth of the turn, and the arrows by one row. */
const KEYS = ['PageDown', 'ArrowLeft', 'PageUp', 'ArrowRight']
const PRESSES = 9

/**
 * Runs in the page. A message posted from a frame callback is handled after that frame's paint.
 * @param {number} total
 */
function watchPaints(total) {
  const paints = /** @type {[at: number, deltas: number][]} */ ([])
  let longestTask = 0
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longestTask = Math.max(longestTask, duration)
  }).observe({ type: 'longtask' })
  const { port1, port2 } = new MessageChannel()
  const finished = new Promise((resolve) => {
    port1.onmessage = ({ data: deltas }) => {
      paints.push([performance.timeOrigin + performance.now(), deltas])
      if (deltas >= total) resolve(null)
    }
  })
  // Resize observers run after all frame callbacks, so they see what the frame will paint.
  const probe = document.body.appendChild(document.createElement('div'))
  new ResizeObserver(() => {
    const count = document.querySelector('.line-count')?.textContent ?? ''
    port2.postMessage(Number(count.replace(/\D/g, '')))
  }).observe(probe)
  let width = 0
  const everyFrame = () => {
    probe.style.cssText = `position: fixed; height: 1px; contain: strict; width: ${1 + (width++ % 2)}px`
    requestAnimationFrame(everyFrame)
  }
  everyFrame()
  return finished.then(() => ({ paints, longestTask }))
}

/**
 * @param {Page} page
 * @param {string} text
 */
async function send(page, text) {
  await page.getByRole('button', { name: 'Stop', exact: true }).waitFor({ state: 'hidden' })
  await page.locator('textarea').fill(text)
  await page.keyboard.press('Enter')
}

/**
 * @param {Page} page
 * @param {string} url
 */
async function live(page, url) {
  // As long as a person takes to type.
  await page.waitForTimeout(1500)
  const watching = page.evaluate(watchPaints, FRAMES)
  await send(page, `paced ${FRAMES} 2000`)
  const { paints, longestTask } = await watching
  const { sent } = await senderTimes(url)
  const delays = []
  for (const [at, deltas] of paints) {
    while (delays.length < deltas) delays.push(at - (sent[delays.length] ?? 0))
  }
  show('live, 2,000 a second: sent to painted, p95', percentile(delays, 0.95), ' ms', 50)
  show('  longest task (0 is under 50 ms)', longestTask, ' ms', 100)
}

/**
 * @param {Page} page
 * @param {string} url
 */
async function stop(page, url) {
  const delays = []
  for (let round = 0; round < 5; round++) {
    await send(page, `paced ${FRAMES} 2000`)
    const button = await page.getByRole('button', { name: 'Stop', exact: true }).boundingBox()
    if (!button) throw new Error('There is no Stop button.')
    await page.mouse.move(button.x + 8, button.y + 8)
    await page.mouse.down()
    await page.waitForTimeout(2000)
    const released = performance.timeOrigin + performance.now()
    await page.mouse.up()
    await page.waitForTimeout(1000)
    const { closed } = await senderTimes(url)
    if (closed < released) throw new Error('Stop did not close the socket.')
    delays.push(closed - released)
  }
  show('  Stop to closed socket, worst of 5', Math.max(...delays), ' ms', 50)
}

/** Runs in the page: from each key press to the paint after it. */
function watchSteps() {
  const steps = /** @type {number[]} */ ([])
  addEventListener(
    'keydown',
    ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => steps.push(performance.now() - timeStamp))),
    true,
  )
  return steps
}

/** @param {string} path Of a recording. */
async function openAndScrub(path) {
  const app = await startApp()
  return withPage(async (page) => {
    await page.goto(app.url)
    await shown(page, 'textarea')
    const began = performance.now()
    await page.locator('nav input[type=file]').setInputFiles(path)
    await shown(page, '[aria-label=Lifecycle] [aria-current]', 'completed')
    const openMs = performance.now() - began

    await page.getByRole('slider', { name: 'Playhead' }).focus()
    const watched = await page.evaluateHandle(watchSteps)
    for (const key of KEYS) {
      for (let step = 0; step < PRESSES; step++) await page.keyboard.press(key, { delay: 100 })
    }
    return { openMs, steps: await watched.jsonValue() }
  }).finally(app.stop)
}

/** @param {string} url */
async function longTurns(url) {
  const inputs = [`deltas ${FRAMES}`, `tool-calls ${FRAMES / 4}`, `state-patches ${FRAMES}`]
  const tasks = []
  for (const input of inputs) {
    const path = await recordLongLog(url, input)
    tasks.push(() => openAndScrub(path))
  }
  let amongDeltas = 0
  for (const [index, rounds] of (await byTurns(5, tasks)).entries()) {
    const opens = rounds.map(({ openMs }) => openMs)
    show(`open 100,000 frames (${inputs[index]})`, median(opens), ' ms', 1500)
    const steps = rounds.flatMap(({ steps }) => steps)
    const [jump = Number.NaN] = ['a tenth of the turn', 'one row'].map((move, parity) => {
      const own = steps.filter((_, step) => Math.floor(step / PRESSES) % 2 === parity)
      const p95 = percentile(own, 0.95)
      show(`  scrub by ${move}, p95`, p95, ' ms', 50)
      return p95
    })
    if (index === 0) amongDeltas = jump
    else show('  that jump, against one among deltas', jump / amongDeltas, '×', 1.5)
  }
}

/** @param {string} url */
export async function measure(url) {
  const app = await startApp()
  await withPage(async (page) => {
    await post(app, 'agents', { settings: { name: 'Benchmark', url }, headers: [] })
    await page.goto(app.url)
    await page
      .getByRole('button', { name: /Sample agent/ })
      .first()
      .click()
    await page.getByRole('menuitemradio', { name: 'Benchmark' }).click()
    await live(page, url)
    await stop(page, url)
  }).finally(app.stop)
  await longTurns(url)
}
