import { setTimeout as sleep } from 'node:timers/promises'
import { isFault } from '../../../shared/rules/finding.ts'
import { downloadStatuses } from '../../../shared/scenario/expectations.ts'
import { describeEnd, endingFaults, wasNotReached } from './reading.ts'
import { type Evidence, type Probe, pass, type Session, untested } from './session.ts'

/** No user is quicker, and a correct agent needs a moment to see that the connection has closed. */
const AFTER_STOP_MS = 500

const brokenRules = ({ turn }: Probe): string[] =>
  turn.findings.filter(isFault).map(({ rule }) => rule)

/** Then the fault is not this probe's: another check has it. */
function ordinaryTurnsBreak(session: Session, rules: readonly string[]): boolean {
  const usual = new Set(session.ordinary.flatMap(brokenRules))
  return rules.length > 0 && rules.every((rule) => usual.has(rule))
}

const errorRules = ({ turn }: Probe): string[] =>
  turn.findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule)

export async function checkStopRecovery(session: Session, hello: Probe): Promise<Evidence> {
  const { prompts, signal } = session
  const thread = 'stop-recovery'
  const stopped = await session.send(
    { send: prompts.long, stop: { afterFrames: 1 }, thread },
    'special',
  )
  if (stopped.turn.outcome !== 'stopped') {
    return untested(
      `The turn was over before it could be stopped: it is ${stopped.turn.outcome}. Give a \`long\` prompt that keeps the agent writing.`,
      [stopped],
    )
  }
  await sleep(AFTER_STOP_MS, undefined, { signal })
  const next = await session.send({ send: prompts.hello, thread }, 'special')
  const probes = [stopped, next]
  if (next.turn.outcome === 'completed') {
    return pass(
      'A turn was stopped at its first frame, and the next on that thread completed. Whether the work stopped cannot be seen from outside.',
      probes,
    )
  }
  const detail = `The turn after Stop did not complete. ${describeEnd(next.turn)}`
  if (next.turn.outcome === 'interrupted') return untested(detail, probes)
  const failsAnyway =
    ordinaryTurnsBreak(session, errorRules(next)) ||
    (hello.turn.error !== null && next.turn.error !== null)
  return failsAnyway
    ? untested(`${detail} It does so without a Stop too.`, probes)
    : session.blame(next, detail, [stopped])
}

export async function checkExpiredLink(session: Session): Promise<Evidence> {
  const attach = [
    { name: 'notes.txt', content: 'The meeting is on Monday.\n', link: 'expired' as const },
  ]
  const probe = await session.send(
    { send: session.prompts.attachment, attach, thread: 'expired-link' },
    'special',
  )
  const { turn } = probe
  if (wasNotReached(turn))
    return untested(`The agent was not reached. ${describeEnd(turn)}`, [probe])
  if (downloadStatuses(turn).length === 0) {
    return untested(
      'The agent never asked for the link. If it runs in a container, set the link host so that it can.',
      [probe],
    )
  }
  const faults = endingFaults(turn)
  if (turn.terminal && faults.length === 0) {
    return pass(`The link answered 403, and the turn ended cleanly. ${describeEnd(turn)}`, [probe])
  }
  const detail = `After the link answered 403, the turn did not end cleanly. ${faults[0]?.message ?? describeEnd(turn)}`
  return ordinaryTurnsBreak(
    session,
    faults.length > 0 ? faults.map(({ rule }) => rule) : errorRules(probe),
  )
    ? untested(`${detail} Turns with no attachment end that way too.`, [probe])
    : session.blame(probe, detail)
}
