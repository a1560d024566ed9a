import type { IncomingHttpHeaders } from 'node:http'
import type { Header } from '../../../shared/formats/settings.ts'
import { maskerFor } from '../calls/mask.ts'

/** A shorter one is a dummy such as `not-needed`, which may be a word of a prompt too. */
const SHORTEST_KEY = 16
const MOST_KEYS = 64
const KEY_HEADERS = /^authorization$|api-?key$/
const KEY_VARIABLES = /_API_KEY$|^ANTHROPIC_AUTH_TOKEN$/
/** An agent may print a key that it read from a file before we have seen that key in a call. */
const KEY_SHAPES = /\b(?:sk-[\w-]{20,}|AIza[\w-]{30,})/g

export const maskKeyShapes = (text: string): string =>
  text.replace(KEY_SHAPES, (key) => '*'.repeat(key.length))

/** The providers' keys that this process has seen. They stay in memory, to be masked. */
export class ProviderKeys {
  /** A new list after each change. */
  known: readonly Header[] = []
  private readonly maskers = new WeakMap<readonly Header[], (text: string) => string>()
  private maskKnown = (text: string): string => text

  learnFromEnvironment(env: NodeJS.ProcessEnv): void {
    for (const [name, value] of Object.entries(env)) {
      if (KEY_VARIABLES.test(name)) this.learn(name, value)
    }
  }

  learnFromRequest(headers: IncomingHttpHeaders, path: string): void {
    for (const [name, value] of Object.entries(headers)) {
      if (KEY_HEADERS.test(name)) this.learn(name, String(value).replace(/^bearer +/i, ''))
    }
    this.learn('key', /[?&]key=([^&]*)/.exec(path)?.[1])
  }

  /** Hides the keys, and the values of the agent's own `headers`. */
  mask(text: string, headers: readonly Header[]): string {
    const maskHeaders = this.maskers.get(headers) ?? maskerFor(headers)
    this.maskers.set(headers, maskHeaders)
    return maskKeyShapes(maskHeaders(this.maskKnown(text)))
  }

  /** For bytes of the agent's stream: everything else must stay unchanged. */
  maskBytes(bytes: Uint8Array): Uint8Array {
    let masked = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    for (const { value } of this.known) {
      if (!masked.includes(value)) continue
      const text = masked.toString('latin1').replaceAll(value, '*'.repeat(value.length))
      masked = Buffer.from(text, 'latin1')
    }
    return masked
  }

  private learn(name: string, value = ''): void {
    if (value.length < SHORTEST_KEY || this.known.some((key) => key.value === value)) return
    this.known = [...this.known, { name, value }].slice(-MOST_KEYS)
    this.maskKnown = maskerFor(this.known)
  }
}
