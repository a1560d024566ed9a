import { RANDOM } from '../../../shared/scenario/values.ts'
import { MAIN, type Memory } from './memory.ts'
import { answered, brokeDown, chatCalls, describeEnd, quoteAnswer, says } from './reading.ts'
import { type Evidence, fail, type Probe, pass, type Session, untested } from './session.ts'

/**
 * The other input tells a new word. The same answer proves a replay only if a real run would have
 * answered otherwise, and the turn that told the first word shows what a real run says.
 */
export async function checkIdempotency(
  session: Session,
  hello: Probe,
  memory: Memory,
): Promise<Evidence> {
  const { tell, ask, word, restarted } = memory
  // A store that a restart has emptied is the fault of `context`.
  const candidates = [
    { id: 'hello', probe: restarted ? null : hello },
    { id: 'ask', probe: ask },
  ].flatMap(({ id, probe }) =>
    probe?.turn.outcome === 'completed' && answered(probe.turn) ? [{ id, probe }] : [],
  )
  const differs = ({ turn }: Probe): boolean =>
    answered(tell.turn) && (turn.answer !== tell.turn.answer || says(tell.turn, word))
  const original = candidates.find(({ probe }) => differs(probe)) ?? candidates[0]
  if (!original)
    return untested('No run completed with an answer, so there was none to resend.', [hello])

  const otherWord = RANDOM.word()
  const text = session.telling(otherWord)
  const again = await session.send({ resend: original.id, sameRunId: true, text, thread: MAIN })
  const probes = [original.probe, again]
  const earlier = quoteAnswer(original.probe.turn)
  const resent = 'When resent with a different input, a completed `runId`'
  if (again.turn.answer?.trim() === original.probe.turn.answer?.trim()) {
    const [usual] = chatCalls(original.probe.turn)
    // Work that an earlier turn left in the background, such as making a title, is not the replay's.
    const calledAgain = chatCalls(again.turn).some(
      ({ request, prompt }) =>
        request.body.includes(otherWord) || prompt?.system === usual?.prompt?.system,
    )
    const replayed = `${resent} returned its earlier answer, ${earlier}`
    if (calledAgain) return fail(`${replayed}, but it called the model again.`, probes)
    if (usual) return pass(`${replayed}, without calling the model.`, probes)
    return differs(original.probe)
      ? pass(`${replayed}.`, probes)
      : untested(
          'The check cannot distinguish a replay from a new run: it did not see the other input get a different answer.',
          probes,
        )
  }
  const detail = `${resent} did not return ${earlier}. ${describeEnd(again.turn)}`
  if (brokeDown(again.turn)) return session.blame(again, detail, [original.probe])
  return again.turn.outcome === 'failed' && !answered(again.turn)
    ? untested(detail, probes)
    : fail(detail, probes)
}
