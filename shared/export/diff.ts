/** With both sides, the two have the same key. */
export interface Pair<Item> {
  before: Item | null
  after: Item | null
}

/** Past this the middle is shown as wholly changed, rather than keep the user waiting. */
const MOST_CELLS = 4_000_000

/** Lines up two lists along their longest common subsequence. */
export function align<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keyOf: (item: Item) => string,
): Pair<Item>[] {
  const [a, b] = [before.map(keyOf), after.map(keyOf)]
  const shorter = Math.min(a.length, b.length)
  let head = 0
  while (head < shorter && a[head] === b[head]) head++
  let tail = 0
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  const [endA, endB] = [a.length - tail, b.length - tail]
  const common = commonLengths(a.slice(head, endA), b.slice(head, endB))

  const pairs: Pair<Item>[] = []
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const inMiddle = i >= head && (i < endA || j < endB)
    if (!inMiddle || (i < endA && j < endB && a[i] === b[j])) {
      pairs.push({ before: before[i++] ?? null, after: after[j++] ?? null })
    } else if (
      j === endB ||
      (i < endA && common(i + 1 - head, j - head) >= common(i - head, j + 1 - head))
    ) {
      pairs.push({ before: before[i++] ?? null, after: null })
    } else pairs.push({ before: null, after: after[j++] ?? null })
  }
  return pairs
}

/** How much the two lists have in common from `i` and `j` on. */
function commonLengths(a: string[], b: string[]): (i: number, j: number) => number {
  if (a.length * b.length > MOST_CELLS) return () => 0
  const width = b.length + 1
  const table = new Uint16Array((a.length + 1) * width)
  const from = (i: number, j: number): number => table[i * width + j] ?? 0
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] =
        a[i] === b[j] ? from(i + 1, j + 1) + 1 : Math.max(from(i + 1, j), from(i, j + 1))
    }
  }
  return from
}
