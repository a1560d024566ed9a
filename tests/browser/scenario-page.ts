import { expect } from './fixtures.ts'

export function scenarioParts(page) {
  const dialog = page.getByRole('dialog', { name: 'Scenarios' })
  const bar = page.getByRole('region', { name: 'Scenario run' })
  async function choose(name) {
    if (!(await dialog.isVisible()))
      await page.getByRole('button', { name: 'Scenarios', exact: true }).click()
    await dialog.getByRole('navigation').getByRole('button', { name }).click()
    await expect(dialog.getByRole('heading', { name })).toBeVisible()
  }
  return {
    dialog,
    bar,
    status: bar.getByRole('status'),
    chat: page.getByRole('log', { name: 'Messages' }),
    choose,
    /** `how` is the button: Run, or Step by step. */
    async run(name, { agent, how = 'Run' } = {}) {
      const close = bar.getByRole('button', { name: 'Close the run' })
      if (await close.isVisible()) await close.click()
      await choose(name)
      if (agent) await dialog.getByLabel('Run against').selectOption({ label: agent })
      await dialog.getByRole('button', { name: how, exact: true }).click()
    },
  }
}
