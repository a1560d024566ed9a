import { expect, test } from 'vitest'
import { withFault } from '../model/support.ts'
import { until } from '../support/platform.ts'
import { rulesOf } from './harness.ts'

/** The variables that lead an agent to the model of the harness's platform. */
export async function modelVariables({ platform, targetOf }) {
  const { id } = targetOf({ url: 'http://127.0.0.1' })
  return (await platform.models.open(id, { source: { kind: 'stand-in' } })).variables
}

/**
 * What every starter must do when its model is slow or fails. `faults` gives, for each, the rules
 * that the turn breaks all the same: those are the fault of a framework behind the bridge.
 */
export function testWithTheModel({ chat }, agent, faults) {
  test('starts five turns while the model is held, and Stop ends each call', async () => {
    const chats = await Promise.all([1, 2, 3, 4, 5].map(() => chat(agent)))
    const turns = await Promise.all(
      chats.map(async ({ thread }, index) => {
        const text = `Held number ${index}`
        const turn = await thread.send({ type: 'send', text }, { model: { hold: true } })
        await until(thread, () => turn.frameCount > 0 && turn.model.calls.length > 0)
        return turn
      }),
    )
    expect((await fetch(`${agent.url}/health`, { headers: agent.headers })).status).toBe(200)
    await Promise.all(
      chats.map(({ thread }, index) => {
        thread.stop()
        return until(thread, () => turns[index].model.calls[0].close || turns[index].findings[0])
      }),
    )
    expect(turns.map(rulesOf)).toEqual(turns.map(() => []))
  })

  test('keeps characters whole when their bytes are cut', async () => {
    const text = 'ご注文の Đơn hàng 📦'
    const turn = await (await chat(agent)).act(
      { type: 'send', text },
      { model: { splitCharacters: true } },
    )
    expect(turn).toMatchObject({ answer: expect.stringContaining(text), findings: [] })
  })

  test.each(Object.keys(faults))('reports the fault %s, and the next turn works', async (fault) => {
    const { act, say } = await chat(agent)
    const turn = await act({ type: 'send', text: 'Tell me about the parcel' }, withFault(fault))
    expect(rulesOf(turn)).toEqual(faults[fault])
    expect(turn.outcome).toBe(
      faults[fault].includes('model-failure-hidden') ? 'completed' : 'failed',
    )
    expect(await say('And now?')).toMatchObject({ outcome: 'completed', findings: [] })
  })
}
