import { gzipSync } from 'node:zlib'
import { afterEach, describe, expect, test } from 'vitest'
import { createPlatform } from '../../electron/platform/platform.ts'
import { playbackHandlers } from '../../scenarios/agents/playback.ts'
import { encoderFor } from '../../scenarios/agents/playback-encoding.ts'
import { serveHandlers } from '../../scenarios/agents/serve.ts'
import { parseRecording } from '../../shared/formats/recording.ts'
import { agentSettingsSchema } from '../../shared/formats/settings.ts'
import { foldRecording } from '../../shared/turn/thread-fold.ts'
import { makeTempDir, removeDir } from '../support/cli.ts'
import { answer, startRawAgent } from '../support/raw-agent.ts'
import {
  faultsOf,
  finished,
  interrupted,
  message,
  recordingOf,
  STREAM_HEADERS,
  sse,
} from '../support/turns.ts'
import { bodyOf, chunksOf } from './support.ts'

const cleanups = []
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup()
})

async function play(recording, options) {
  const agent = await serveHandlers(playbackHandlers(recording, options))
  cleanups.push(agent.close)
  return agent.url
}

async function record(url, { turns = 1, stop, ...given } = {}) {
  const home = makeTempDir()
  const platform = await createPlatform({ home })
  cleanups.push(
    () => removeDir(home),
    () => platform.close(),
  )
  const settings = agentSettingsSchema.parse({ name: 'Agent', url, ...given })
  const thread = await platform.threads.create({
    id: 'a',
    settings,
    headers: [],
    ignoresHealth: true,
  })
  for (let turn = 0; turn < turns; turn++) {
    await thread.send({ type: 'send', text: 'Hello' }, { stop })
    await thread.settled()
  }
  return parseRecording(await platform.threads.read(thread.id))
}

const observed = (recording) =>
  foldRecording(recording).turns.map(({ head, close, outcome, findings }) => ({
    status: head?.status,
    headers: head?.headers
      .filter(([name]) => /^(content-(type|enc)|cache|x-a|loc)/.test(name))
      .sort(),
    close: close.reason,
    outcome,
    findings: findings.map(({ rule, frame, count }) => [rule, frame, count]),
  }))

const post = (url, body = {}) =>
  fetch(`${url}/runs`, { method: 'POST', body: JSON.stringify(body) })

describe('a played recording gives the same bytes and findings', () => {
  const opening = message('a1', 'Hi').slice(0, 2)
  test.each(
    Object.entries({
      "frames that carry their run's id": ({ body }) =>
        sse(
          [...message('a1', 'Hi'), finished].map((frame) => ({
            ...frame,
            run_id: body.runId,
            event_id: 1,
            timestamp: 1,
          })),
        ),
      'a Python dict and bytes that are no UTF-8': () =>
        Buffer.from(sse("data: {'type': 'RUN_STARTED'}\n\n", answer('café')), 'latin1'),
      'a 422': ({ response }) => void response.writeHead(422).end('{"detail":"no"}'),
      'a redirect': ({ response }) => void response.writeHead(307, { location: '/runs/' }).end(),
      'a 204': ({ response }) => void response.writeHead(204).end(),
      gzip: ({ response }) =>
        void response
          .writeHead(200, [...STREAM_HEADERS.flat(), 'content-encoding', 'gzip'])
          .end(gzipSync(answer('Hi'))),
      zstd: async ({ response }) => {
        const body = await encoderFor('zstd').write(Buffer.from(answer('Hi')))
        response.writeHead(200, [...STREAM_HEADERS.flat(), 'content-encoding', 'zstd']).end(body)
      },
      'a dropped connection': ({ write, response }) => {
        write(opening)
        response.socket.end()
      },
      'no response': ({ response }) => void response.destroy(),
    }),
  )('for %s', async (_name, script) => {
    const agent = await startRawAgent(script)
    cleanups.push(agent.close)
    const original = await record(agent.url)
    const replayed = await record(await play(original))
    expect(observed(replayed)).toEqual(observed(original))
    expect(bodyOf(replayed)).toBe(bodyOf(original))
  })

  test("for AG-UI frames that carry their thread's id", async () => {
    const agent = await startRawAgent(({ body: { threadId, runId } }) =>
      sse(['RUN_STARTED', 'RUN_FINISHED'].map((type) => ({ type, threadId, runId }))),
    )
    cleanups.push(agent.close)
    const original = await record(agent.url, { profile: 'ag-ui' })
    const replayed = await record(await play(original), { profile: 'ag-ui' })
    expect(observed(replayed)).toEqual(observed(original))
  })

  test('for a hang, also with no gaps', async () => {
    const hung = recordingOf({ body: sse(opening), close: { reason: 'limit' } })
    const replayed = await record(await play(hung, { speed: Infinity }), { limits: { idle: 50 } })
    expect(faultsOf(foldRecording(replayed).turns[0])).toEqual(['idle-timeout'])
  })

  test('for a turn that was stopped, which waits for Stop again', async () => {
    const stopped = recordingOf({ body: sse(opening), close: { reason: 'stopped' } })
    const replayed = await record(await play(stopped), { stop: { afterFrames: 2 } })
    expect(observed(replayed)).toMatchObject([{ outcome: 'stopped' }])
  })
})

test('turns come in order, start over, and leave out those that were never sent', async () => {
  const refused = { head: null, close: { reason: 'unavailable' } }
  const url = await play(recordingOf(answer('one'), refused, answer('two')))
  const { turns } = foldRecording(await record(url, { turns: 3 }))
  expect(turns.map((turn) => turn.answer)).toEqual(['one', 'two', 'one'])
})

test('a request gets the turn with its message, or with its answer to the pause', async () => {
  const asked = (body, request, stream) => ({ body: stream, request: { body, ...request } })
  const decided = (decision) => ({ resume: { interruptId: 'i1', decision } })
  const pause = sse(interrupted({ id: 'i1', reason: 'tool_approval', message: 'May I?' }))
  const resume = (of) => ({ action: { type: 'resume', of } })
  const played = []
  const url = await play(
    recordingOf(
      asked({ input: 'Refund' }, {}, pause),
      asked(decided('approved'), resume(1), answer('Paid')),
      asked({ input: 'Refund' }, {}, pause),
      asked(decided('rejected'), resume(3), answer('Not paid')),
      asked({ input: 'Thanks' }, {}, answer('Bye')),
    ),
    { onPlay: (turn, matches) => played.push(matches ? turn : `next: ${turn}`) },
  )
  expect(await (await post(url, { input: 'Thanks' })).text()).toBe(answer('Bye'))
  const refund = { input: 'Refund' }
  for (const body of [refund, decided('rejected'), { input: '?' }, refund, refund, {}]) {
    await (await post(url, body)).text()
  }
  expect(played).toEqual([5, 1, 4, 'next: 5', 1, 3, 'next: 4'])
})

test("the request's ids replace the recorded ones wherever the chunks are cut", async () => {
  const ids = (threadId, runId, id) => ({ threadId, runId, messages: [{ id, role: 'user' }] })
  const stream = ({ threadId, runId, messages }) =>
    sse(
      { type: 'RUN_STARTED', threadId, runId },
      { type: 'MESSAGES_SNAPSHOT', run_id: runId, messages: [...messages, { id: '1' }] },
      message('2', 'Số "runId":"2"'),
    )
  const [recorded, asked] = [ids('1', '2', 'u'), ids('chủ đề', 'a longer run', 'mine')]
  const chunks = [...Buffer.from(stream(recorded))].map((byte) => Uint8Array.of(byte))
  const request = { threadId: '1', runId: '2', body: recorded }
  for (const parts of [chunks, [stream(recorded)]]) {
    const recording = recordingOf({ chunks: parts, request, settings: { profile: 'ag-ui' } })
    const url = await play(recording, { requestIds: true })
    expect(await (await post(url, asked)).text()).toBe(stream(asked))
    expect(await (await post(url)).text()).toBe(stream(recorded))
  }
})

test('chunks keep their boundaries, and none comes before its time', async () => {
  const recording = recordingOf({ chunks: ['data: {"ty', 'pe":1}\n', '\n'], close: { t: 400 } })
  for (const [index, chunk] of chunksOf(recording).entries()) chunk.t = 100 * (index + 1)
  const [handler] = playbackHandlers(recording, { speed: 2 }).slice(-1)
  const began = performance.now()
  const request = new Request('http://127.0.0.1/runs', { method: 'POST' })
  const { response } = await handler.run({ request, requestId: '1' })
  const reads = []
  for await (const bytes of response.body) {
    if (bytes.length > 0) reads.push([Buffer.from(bytes).toString(), performance.now() - began])
  }
  expect(reads.map(([text]) => text)).toEqual(chunksOf(recording).map(({ text }) => text))
  for (const [index, [, t]] of reads.entries()) expect(t).toBeGreaterThan(50 * (index + 1) - 5)
})

test('a higher speed shortens the gaps', async () => {
  const anHour = recordingOf({ body: answer('Late'), at: 3_600_000 })
  expect(await (await post(await play(anHour, { speed: 100_000 }))).text()).toBe(answer('Late'))
})

test('it is healthy, under any prefix', async () => {
  const response = await fetch(`${await play(recordingOf(answer('Hi')))}/v1/health`)
  expect(await response.json()).toEqual({ status: 'ok', protocolVersions: ['1'] })
})

test('a recording with no turn is refused', () => {
  expect(() => playbackHandlers(recordingOf())).toThrow('nothing to play')
})
