import { expect, it } from 'vitest'
import { compareMessages, describeChanges } from './prompt-changes.ts'

const said = (role, text, toolCalls = []) => ({ role, text, toolCalls, resultOf: null })
const calling = (args) => said('assistant', '', [{ id: 'c1', name: 'refund', arguments: args }])
const promptOf = (messages, more) => ({
  format: 'anthropic',
  model: 'm1',
  system: 'Be brief.',
  tools: [],
  messages,
  ...more,
})
const [first, second] = [said('user', 'Refund it'), said('user', 'Thanks')]
const before = promptOf([first, calling('{"order": 7}')])

it.each([
  ['a retry', before, [null, null], /^The same messages, system prompt and tools\.$/],
  [
    'arguments with other spaces',
    promptOf([first, calling('{"order":7}'), second]),
    [null, null, 'new'],
    /^1 new message\. The same system prompt and tools\.$/,
  ],
  [
    'a dropped tool call and a new tool',
    promptOf([first, second], { tools: [{ name: 'lookup', description: '', parameters: {} }] }),
    [null, 'removed', 'new'],
    /^1 new message\. 1 removed message\. New tools: `lookup`\.$/,
  ],
])('tells what changed since the call before: %s', (_, now, changes, sentence) => {
  const messages = compareMessages(now, before)
  expect(messages.map(({ change }) => change)).toEqual(changes)
  expect(describeChanges(now, before, messages).join(' ')).toMatch(sentence)
})
