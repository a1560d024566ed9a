/** The JSON string of a text that comes in pieces. */
export function* jsonStringPieces(pieces: Iterable<string>): Generator<string> {
  yield '"'
  for (const piece of pieces) yield JSON.stringify(piece).slice(1, -1)
  yield '"'
}
