import { diffArrays } from 'diff'

/** If both sides are present, they have the same key. */
export interface Pair<Item> {
  before: Item | null
  after: Item | null
}

/** The time grows with the square of the number of edits, and hardly with the length. */
const MAX_EDITS = 3000

/** Aligns two lists by their longest common subsequence. Null if they differ too much. */
export function tryAlign<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keyOf: (item: Item) => string,
): Pair<Item>[] | null {
  const changes = diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength: MAX_EDITS })
  let [inBefore, inAfter] = [0, 0]
  const pairs = changes?.flatMap(({ value, added, removed }) =>
    value.map(() => ({
      before: added ? null : (before[inBefore++] ?? null),
      after: removed ? null : (after[inAfter++] ?? null),
    })),
  )
  return pairs ?? null
}

/** Lists that differ too much are shown as wholly changed. */
export function align<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keyOf: (item: Item) => string,
): Pair<Item>[] {
  return (
    tryAlign(before, after, keyOf) ?? [
      ...before.map((item) => ({ before: item, after: null })),
      ...after.map((item) => ({ before: null, after: item })),
    ]
  )
}
