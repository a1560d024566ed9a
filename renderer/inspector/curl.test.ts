import { execFileSync } from 'node:child_process'
import { describe, expect, it } from 'vitest'
import { judge, sse } from '../../tests/support/turns.ts'
import { curlCommand, operatorFacts } from './curl.ts'

const headers = [
  ['Content-Type', 'application/json'],
  ['X-Key', null],
  ['Content-Length', '2'],
]
const requestOf = (changes) => judge({ request: { headers, ...changes } }).request

describe('Copy as curl', () => {
  it('leaves header values out unless it is given them', () => {
    expect(curlCommand(requestOf())).toContain("-H 'X-Key: <value>'")
    expect(curlCommand(requestOf(), [{ name: 'x-key', value: 's3' }])).toContain("-H 'X-Key: s3'")
    expect(curlCommand(requestOf())).not.toContain('Content-Length')
  })

  it.skipIf(process.platform === 'win32')('reaches curl through a shell as it was sent', () => {
    const body = { input: "it's $(echo x) `echo y` $HOME \\ \n 返金 \u001b[2J \u009b \u202e" }
    const url = "http://127.0.0.1:1/a'b/$HOME/runs"
    const command = curlCommand(requestOf({ body, url }), [{ name: 'X-Key', value: "a'; echo b" }])
    const script = `curl() { printf '%s\\n' "$@"; }\n${command}`
    const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n')
    expect(JSON.parse(words.at(-1))).toEqual(body)
    expect(words).toEqual(expect.arrayContaining([url, "X-Key: a'; echo b"]))
    expect(command.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  })

  it('never lets a recording name a file for curl to read', () => {
    expect(curlCommand(requestOf({ headers: [['@notes.txt', 'x']] }))).toContain(
      "-H 'notes.txt: x'",
    )
  })
})

it("gives the operators the ids, the time and the agent's error code", () => {
  expect(operatorFacts(judge(sse({ type: 'RUN_ERROR', message: 'No', code: 'QUOTA' })))).toEqual([
    ['runId', '918273645500771201'],
    ['threadId', '918273645500123456'],
    ['time', '2026-01-01T00:00:00.000Z'],
    ['error code', 'QUOTA'],
  ])
})
