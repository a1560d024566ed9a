import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { runCli, spawnCli } from '../support/cli.ts'
import { openPlatform, rawAgent, tempDir } from '../support/platform.ts'
import { answer } from '../support/raw-agent.ts'
import { makeCertificates, startMutualAgent, startProxy } from '../support/tls.ts'
import { finished, message, sse } from '../support/turns.ts'

const certificates = await makeCertificates()

/** In place of DNS: a look-up ends the command with code 9. */
const NO_DNS = `import dns from 'node:dns/promises'; import { syncBuiltinESMExports as sync } from 'node:module'; dns.lookup = () => process.exit(9); sync()`
const noDns = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(NO_DNS)}` }

function fileOf(text, name = 'file.pem') {
  const path = join(tempDir(), name)
  writeFileSync(path, text)
  return path
}

test('the flags for TLS, the proxy and the body reach the agent', async () => {
  const [agent, proxy] = [await startMutualAgent(certificates), await startProxy()]
  onTestFinished(() => [agent.close(), proxy.close()])
  const { ca, client } = certificates
  const { code, json } = await runCli(
    ['send', `https://agent.test:${agent.port}`, 'Hello', '--json', '--proxy', proxy.url]
      .concat('--cacert', fileOf(ca), '--cert', fileOf(client.cert), '--key', fileOf(client.key))
      .concat('--body', '{"tenant":{"id":"a"}}', '--body', '{"tenant":{"n":1},"userId":null}'),
    { env: noDns },
  )
  expect([code, json.turns[0].answer, proxy.tunnels.length]).toEqual([0, 'Hello, platform', 1])
  const body = JSON.parse(agent.calls[0].body)
  expect([body.tenant, body.userId]).toEqual([{ id: 'a', n: 1 }, undefined])
})

test("a saved agent's name stands for its URL, settings and secrets, and never reaches DNS", async () => {
  const agent = await startMutualAgent(certificates)
  onTestFinished(agent.close)
  const platform = await openPlatform()
  const { id } = await platform.agents.save(null, {
    settings: { name: 'Mastra', url: agent.url, body: { plan: 'pro' } },
    headers: [
      { name: 'X-Key', value: 'saved' },
      { name: 'X-Tenant', value: 'saved' },
    ],
    connection: { ca: certificates.ca, ...certificates.client },
  })
  const cli = (...args) => runCli(args, { env: { ...noDns, TURNSCOPE_HOME: platform.home } })

  expect((await cli('send', 'mastra', 'Hello', '-H', 'x-tenant: flag')).code).toBe(0)
  expect(agent.calls[0].headers).toMatchObject({ 'x-key': 'saved', 'x-tenant': 'flag' })
  expect(await platform.threads.list()).toMatchObject([{ agentId: id }])
  const scenario = fileOf('version: 1\nsteps:\n  - send: Hello\n', 'hello.yaml')
  expect((await cli('run', scenario, '--agent', 'Mastra')).code).toBe(0)
  expect(agent.calls.map(({ body }) => JSON.parse(body).plan)).toEqual(['pro', 'pro'])

  expect(await cli('serve', '--port', '0', '--agent', 'Mastr')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean `Mastra`?'),
  })
  expect(await cli('check', 'mastr')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no saved agent `mastr`. Did you mean `Mastra`?'),
  })
})

test('`send` and a scenario answer with raw JSON, and refuse a number that would change', async () => {
  const interrupt = { id: 'i', kind: 'approval', message: 'Refund?' }
  const { url, runs } = await rawAgent(({ body }) =>
    body.resume
      ? answer('Done')
      : sse({ ...finished, outcome: { type: 'interrupt', interrupts: [interrupt] } }),
  )
  await runCli(['send', url, 'Refund', '--raw', '{"amount":2.5}'])
  const steps = `steps:\n  - send: Refund\n  - raw: '{"amount":2.5}'\n`
  await runCli(['run', fileOf(`version: 1\n${steps}`, 'raw.yaml'), '--agent', url], {
    cwd: tempDir(),
  })
  const resume = { interruptId: 'i', decision: 'answered', value: { amount: 2.5 } }
  expect(runs.map(({ body }) => body.resume)).toEqual([undefined, resume, undefined, resume])

  expect(await runCli(['send', url, 'Hi', '--body', '{"id":918273645500000042}'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('would become `918273645500000000`'),
  })
})

test.skipIf(process.platform === 'win32')('SIGSTOP in mid-turn breaks no limit', async () => {
  const { url } = await rawAgent(async ({ write, end }) => {
    const [start, ...rest] = message('a', 'Hello')
    sending.child.kill('SIGSTOP')
    write(start)
    await sleep(2500)
    sending.child.kill('SIGCONT')
    await sleep(100)
    end(...rest, finished)
  })
  const sending = spawnCli(['send', url, 'Hello', '--json', '--limit', 'run=2s'])
  const { code, json } = await sending.exited
  expect([code, json.turns[0].outcome]).toEqual([0, 'completed'])
})
