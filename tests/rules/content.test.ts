import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readThreads } from '../../shared/import/read-file.ts'
import { foldRecording } from '../../shared/turn/thread-fold.ts'
import { readable, redactRecording } from '../export/support.ts'
import { judgeAgUi, run } from '../support/ag-ui.ts'
import {
  call,
  faultsOf,
  finished,
  judge,
  message,
  recordingOf,
  result,
  sse,
} from '../support/turns.ts'

const read = (name) => readFileSync(new URL(`../cases/content/${name}`, import.meta.url))

test.each(Object.entries(JSON.parse(String(read('expected.json')))))('%s.sse', (name, verdict) => {
  const settings = { profile: verdict.profile ?? 'eos', production: false, rules: {} }
  const [turn] = foldRecording(readThreads(read(`${name}.sse`), settings).threads[0]).turns
  expect(faultsOf(turn)).toEqual(verdict.expect)
})

const cuts = (text) => [[text], text.match(/.{1,3}/gsu), [...text]]

/** The rules that fire, once for each way to cut the text and for each profile. */
const verdictsOn = (text) =>
  cuts(text).flatMap((deltas) => [
    faultsOf(judge(sse(message('a1', ...deltas), finished))).join(),
    faultsOf(judgeAgUi(run(message('a1', ...deltas)))).join(),
  ])

const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ'
const asLatin1 = (text) => Buffer.from(text).toString('latin1')
const asWindows = (text) =>
  asLatin1(text).replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252[byte.charCodeAt(0) - 0x80])
const SAMPLES = [
  'こんにちは',
  'ご注文は発送済みです。',
  '東京',
  'Xin chào',
  'Một',
  'Cảm ơn',
  'Đã gửi',
  'đi',
  'não',
  'café',
  'It’s here',
  'Done 📦',
  '20°C',
]

// Built from parts, so that no scanner takes this file for a leak.
const RANDOM = 'Zq81Kd0wPm47TnBv93LxRc52HyUe60Ja'
const KEYS = [
  ...['sk-', 'sk-proj-', 'sk-ant-api03-', 'sk-or-v1-', 'AIzaSy', 'gsk_', 'xai-', 'hf_', 'ghp_'].map(
    (prefix) => prefix + RANDOM,
  ),
  `AKIA${RANDOM.slice(0, 16).toUpperCase()}`,
]
const TRACES = [
  'Traceback (most recent call last):\n  File "/srv/shop/agent.py", line 41, in run\nKeyError: 1',
  'Traceback (most recent call last): File "C:\\srv\\shop\\agent.py", line 41, in <module> KeyError',
  'TypeError: x is not a function\n    at run (/srv/shop/agent.js:4:11)',
  'Error: no\n    at async file:///srv/shop/agent.mjs:4:11',
  'java.lang.NullPointerException\n\tat com.srv.shop.Agent.run(Agent.java:41)',
  'panic: nil map\n\ngoroutine 1 [running]:\nmain.run()\n\t/srv/shop/main.go:41 +0x1d',
  'System.Exception: No\n   at Agent.Run() in /srv/shop/Agent.cs:line 41',
]

const FIRES = {
  'text-garbled': [
    ...SAMPLES.flatMap((text) => [asLatin1(text), asWindows(text)]),
    asWindows('ご注文は発送済みです').replace(/[\x80-\x9f]/g, '\ufffd'),
    '縺薙ｓ縺ｫ縺｡縺ｯ',
    '‚±‚ñ‚É‚¿‚Í',
    'Xin ch\\u00e0o',
    'Done \\ud83d\\udce6',
    "b'\\xe3\\x81\\x94'",
    'Your order:\\n- tea\\n- rice',
    'ご注文です。\\n\\n明日届きます。',
    'line one\\nline two\\nline three',
  ],
  'model-markup-in-text': [
    'They want the status.\n</think>\n\nIt has shipped.',
    '<thinking>\nThey want',
    '<think></think>はい。',
    '[THINK]Hm.[/THINK]Yes.',
    '[TOOL_CALLS]lookup[ARGS]{"order":1}',
    '<function=lookup>{"order":1}</function>',
    '<function_calls>\n<invoke name="lookup">',
    '<｜tool▁calls▁begin｜>lookup',
    '{"name": "lookup_order", "parameters": {"order": 1042}}',
    'Action: lookup\nAction Input: 1042',
    'It has shipped.<|im_end|>',
    '<|channel|>final<|message|>It has shipped.',
    'Đã gửi.<end_of_turn>',
    'It has shipped.</s>',
    'It has shipped【4:0†source】.',
  ],
  'object-in-text': [
    'Order "[object Object]" was not found.',
    '[object Promise]',
    "[{'type': 'text', 'text': 'It has shipped.', 'index': 0}]",
    '[{"type":"text","text":"It has shipped."}]',
    "content='Hi' additional_kwargs={} response_metadata={}",
    "AIMessage(content='Hi')",
    "[TextBlock(citations=None, text='Hi', type='text')]",
    '<coroutine object run at 0x7f3a2c1b9e40>',
    'com.shop.Answer@1b6d3586',
    'undefinedIt has shipped.',
    'undefinedご注文は発送済みです。',
    'It has shipped.undefined',
    'It has shipped.None',
  ],
  'text-repeated': [
    'Your order left the depYour order left the depot today.',
    'Your order left the depot andYour order left the warehouse today.',
    'Your order left the depot and Your order left the depot and is on time.',
    'Your order left the depot. Your order left the depot. It is on time.',
    'Your order has shipped. Your order has shipped.',
    'ご注文の商品は本日倉庫をご注文の商品は本日倉庫を出ました。',
    'Đơn hàng của bạn đã được Đơn hàng của bạn đã được gửi đi.',
  ],
  'internals-leaked': [
    ...TRACES,
    ...KEYS.map((key) => `キーは${key}です。`),
    `Sent with api-key: ${RANDOM}`,
    'Cannot reach postgresql://shop:s3cr3t@db:5432/shop',
    'mongodb+srv://admin:p@ss!23@cluster.internal is down',
  ],
  'error-as-answer': [
    '529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}',
    '{\n  "error": {\n    "code": 429,\n    "status": "RESOURCE_EXHAUSTED"\n  }\n}',
    "429 RESOURCE_EXHAUSTED. {'error': {'code': 429}}",
    "エラーが発生しました: Error code: 500 - {'error': {'message': 'No'}}",
    '429 You exceeded your current quota, please check your plan and billing details.',
    "Error: 400 This model's maximum context length is 8192 tokens.",
    'litellm.RateLimitError: OpenAIException - Slow down',
    '[GoogleGenerativeAI Error]: Error fetching from the model: [503 Service Unavailable]',
    'An error occurred (ThrottlingException) when calling the Converse operation: Slow down',
    'Connection error.',
  ],
}

const QUIET = [
  ...SAMPLES,
  '“ĐÃ” và “MÃ…”, CHÂU Á, NÃO, IRMÃ», «está»… Spaß“, nížší, 2×½',
  'Il a dit «\xa0café\xa0», payé\xa0€5, à\xa0½ prix, l’été…»',
  'Open C:\\new\\notes\\names.txt or C:\\Program Files\\nodejs\\node_modules\\npm.',
  'So $a\\neq b$, $x\\notin S$ and $f\\nabla g$.',
  'Lines end with \\n or \\r\\n, and \\u00e9 is é. 改行は\\nで、タブと\\nを区別します。',
  '{"text": "one\\nTwo\\nThree \\u3054\\u6ce8"}',
  'The <think> tag holds reasoning, as in <think>...</think>. Models end with the <|im_end|> token.',
  'It was <s>$20</s> $15. Use a <|> b.',
  '~~~\n<think>Hm.</think> [object Object] \ufffd\n~~~\n\n- ```py\n  AIMessage(content="Hi")\n  ```',
  '``a ` </think>`` and\n\n    [object Object]',
  'undefinedは値がないことを表します。',
  'NoneType has no length, and the result is undefined.',
  'Happy birthday to you\nHappy birthday to you\nHappy birthday, dear Ann',
  'I will not talk in class. '.repeat(4),
  'Your order 1042 has shipped. Your order 1043 has not.',
  'SHOP_DEBUG_ORDERS SHOP_DEBUG_ORDERS_LOW',
  'Amazon Web Services is large. Many use Amazon Web Services daily.',
  'We meet\n  at 10:30:15, or\n  at Tokyo (10:30:15). See agent.js:4:11.',
  `A trace looks like this:\n\n\`\`\`\n${TRACES[0]}\n\`\`\``,
  `Use sk-${'x'.repeat(40)}, sk-your-api-key-goes-here or task-${RANDOM}.`,
  'Write postgres://user:password@host/db, ssh://git@host or http://host:8080/@scope.',
  'Error code: 429 means that you sent too many requests.',
  'The API sends {"error": {"code": 404}} for an unknown order.',
  'Sorry, I hit a rate limit. Please try again.',
]

describe('however the text is cut, under both profiles', () => {
  const all = (rule) => Array(6).fill(rule)
  const firing = Object.entries(FIRES).flatMap(([rule, texts]) => texts.map((text) => [rule, text]))
  test.each(firing)('%s fires on %j', (rule, text) => expect(verdictsOn(text)).toEqual(all(rule)))
  test.each(QUIET)('nothing fires on %j', (text) => expect(verdictsOn(text)).toEqual(all('')))
})

test.each([
  ...KEYS.map((key) => [`Use ${key} now`, key.slice(-16)]),
  ['See postgres://shop:s3cr3t@db/shop', 's3cr3t'],
  ...TRACES.map((trace) => [trace, 'shop']),
])('an export masks %j, and keeps the finding', (text, secret) => {
  const bodies = [
    ...cuts(text).map((deltas) => sse(message('a1', ...deltas), finished)),
    sse(call('t1', 'a'), result('t1', JSON.stringify({ text })), message('a1', 'No.'), finished),
    sse({ type: 'RUN_ERROR', message: text }),
  ]
  for (const body of bodies) {
    const { recording } = redactRecording(recordingOf(body))
    expect(readable(recording)).not.toContain(secret)
    expect(faultsOf(foldRecording(recording).turns[0])).toEqual(['internals-leaked'])
  }
})

test.each([KEYS[1], 'postgres://shop:Zq81Kd0wPm47@db'])('no finding quotes %s', (secret) => {
  // The quotes of the other findings are cut at every place in the secret.
  for (let gap = 0; gap < 70; gap++) {
    const dots = '.'.repeat(gap)
    const text = `${dots} ${secret} ${dots}[object Object] Ä‘Ã£ ${secret}`
    const { findings } = judge(
      sse(`${text}\n\n`, message('a1', text, text), call('t1', 'a', text), result('t1'), finished),
    )
    expect(findings.length).toBeGreaterThan(5)
    expect(JSON.stringify(findings)).not.toMatch(/Zq8|Pm47|60Ja/)
  }
})
