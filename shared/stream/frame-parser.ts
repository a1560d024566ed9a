import { isJsonObject, type Json, type JsonObject, parseJson } from '../json.ts'

/** In valid JSON that ends so, this is the last field of the outermost object. */
const LAST_FIELD_IS_DELTA = /[,{] ?"delta": ?"([^"\\]*)"\}$/
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these inside a string.
const NEEDS_PARSING = /["\\\0-\x1f]/
const LOOK_EVERY = 32

/**
 * Returns the same as `parseJson`. Consecutive frames usually differ only in a final `delta`, and
 * comparing the text before it with an earlier frame is much faster than parsing.
 */
export class FrameParser {
  private opening = ''
  private model: JsonObject | null = null
  private parsed = 0

  parse(data: string): Json | undefined {
    const { opening, model } = this
    const fits = model && data.length >= opening.length + 2 && data.endsWith('"}')
    if (fits && data.slice(0, opening.length) === opening) {
      const delta = data.slice(opening.length, -2)
      if (!NEEDS_PARSING.test(delta)) return { ...model, delta }
    }
    const value = parseJson(data)
    if (++this.parsed % LOOK_EVERY === 0 && isJsonObject(value)) this.learn(data, value)
    return value
  }

  private learn(data: string, frame: JsonObject): void {
    const delta = LAST_FIELD_IS_DELTA.exec(data)?.[1]
    if (delta === undefined) return
    this.opening = data.slice(0, -2 - delta.length)
    this.model = frame
  }
}
