import { setTimeout as sleep } from 'node:timers/promises'
import { InputError } from '../../../shared/input-error.ts'
import { RANDOM } from '../../../shared/scenario/values.ts'
import { probeHealth } from './endpoints.ts'
import { heard, judgeRecall, notHeard } from './memory.ts'
import { type Evidence, fail, type Session } from './session.ts'

const PATIENCE_MS = 30_000

export async function waitForHealth(session: Session): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS
  while (
    (await probeHealth(session, session.target))?.status === null &&
    performance.now() < deadline
  ) {
    await sleep(250, undefined, { signal: session.signal })
  }
}

export async function checkRestart(session: Session): Promise<Evidence> {
  const { platform, target, prompts } = session
  const [word, thread] = [RANDOM.word(), 'restart']
  const tell = await session.send({ send: session.telling(word), thread }, { role: 'special' })
  if (!heard(tell)) return notHeard(tell)
  try {
    await platform.processes.restart(target.id)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    const fix = 'Make sure that the `--start` command also works a second time.'
    return fail(`The agent did not start again. ${error.message}`, [tell], fix)
  }
  await waitForHealth(session)
  const ask = await session.send({ send: prompts.recall, thread }, { role: 'special' })
  return judgeRecall(session, 'after a restart', word, tell, ask)
}
