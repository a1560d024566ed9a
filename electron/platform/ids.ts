import { randomInt } from 'node:crypto'

/** 18 digits, and odd: no double holds it, so an agent that parses ids as numbers breaks here. */
export function newId(): string {
  const low = randomInt(500_000_000) * 2 + 1
  return `${randomInt(100_000_000, 1_000_000_000)}${String(low).padStart(9, '0')}`
}
