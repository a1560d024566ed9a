import { isFault } from '../rules/finding.ts'
import type { Thread, Turn } from '../turn/turn.ts'
import { compareFindings } from './compare.ts'
import { compareModelCalls } from './compare-model.ts'
import { align, type Pair } from './diff.ts'
import { endingOf } from './heading.ts'

/** Pairs turns that have the same user action. A turn that is in only one thread stays unpaired. */
export function pairTurns<Each extends Turn>(
  before: Thread<Each>,
  after: Thread<Each>,
): Pair<Each>[] {
  const pairs: Pair<Each>[] = []
  let unpaired: Pair<Each>[] = []
  function closeGap(): void {
    const earlier = unpaired.flatMap((pair) => pair.before ?? [])
    const later = unpaired.flatMap((pair) => pair.after ?? [])
    // If both sides have the same number of unpaired turns here, they are the same steps reworded.
    if (earlier.length !== later.length) pairs.push(...unpaired)
    else
      pairs.push(...earlier.map((turn, index) => ({ before: turn, after: later[index] ?? null })))
    unpaired = []
  }
  const keyOf = ({ request }: Turn): string => `${request.action.type} ${request.text}`
  for (const pair of align(before.turns, after.turns, keyOf)) {
    if (pair.before && pair.after) {
      closeGap()
      pairs.push(pair)
    } else unpaired.push(pair)
  }
  closeGap()
  return pairs
}

/** What the user sees at the end: the answer, and any error or question after it. */
export function resultText({ answer, error, pauses }: Turn): string {
  const asked = pauses.map(({ kind, message }) => `[${kind}] ${message}`)
  return [answer, error && `[error] ${error.message}`, ...asked].filter(Boolean).join('\n\n')
}

function differInVerdict(before: Turn, after: Turn): boolean {
  const { gone, added } = compareFindings(before, after)
  return endingOf(before) !== endingOf(after) || [...gone, ...added].some(isFault)
}

export function differInResult(before: Turn, after: Turn): boolean {
  const calls = ({ blocks }: Turn): string =>
    blocks.flatMap(({ kind, name }) => (kind === 'tool' ? name : [])).join()
  return resultText(before) !== resultText(after) || calls(before) !== calls(after)
}

function differInPrompts(before: Turn, after: Turn): boolean {
  return compareModelCalls(before, after).some(
    (change) => !change.before || !change.after || change.differences?.length,
  )
}

/** A changed verdict has priority, because a model's wording differs in every run. */
export function firstDifference<Each extends Turn>(pairs: Pair<Each>[]): Pair<Each> | undefined {
  const firstThat = (differs: typeof differInResult): Pair<Each> | undefined =>
    pairs.find(({ before, after }) => before && after && differs(before, after))
  return (
    firstThat(differInVerdict) ??
    firstThat(differInResult) ??
    firstThat(differInPrompts) ??
    pairs.find(({ before, after }) => !before || !after) ??
    pairs[0]
  )
}
