import { windowOf } from './window-page.ts'

/** Presses Watch for the chosen agent, and resolves with the address for the client. */
export async function startWatching(page) {
  const { button, dialog } = windowOf(page)
  await button('Watch').click()
  await button('Start watching').click()
  const address = await dialog.getByText(/^http:/).textContent()
  await button('Done').click()
  return address
}
