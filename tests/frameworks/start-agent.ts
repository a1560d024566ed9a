import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { startModel, textOf } from './scripted-model.mjs'

const START = fileURLToPath(new URL('start.mjs', import.meta.url))

/** Starts an agent of `start.mjs`, with a scripted model of its own. */
export async function startAgent(name) {
  const model = await startModel()
  const child = spawn(process.env.TURNSCOPE_TEST_NODE ?? process.execPath, [START, name], {
    env: { ...process.env, PORT: '0', OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'unused' },
  })
  const exited = once(child, 'close')
  let printed = ''
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        printed += text
        const address = /^Agent at (\S+)\n/m.exec(printed)?.[1]
        if (address) resolve(address)
      })
    }
    exited.then(() => reject(new Error(`${name} did not start:\n${printed}`)), reject)
  })
  return {
    url,
    /** How often a tool has run for this order. */
    runs: (tool, order) => printed.split('\n').filter((l) => l === `ran ${tool} ${order}`).length,
    /** The conversation in the model's last call, a line for each text, tool call and result. */
    modelInput: () => model.requests.at(-1).messages.flatMap(linesOf),
    async close() {
      child.kill()
      model.close()
      await exited
    },
  }
}

function linesOf(message) {
  const { role, tool_calls: calls = [] } = message
  const text = textOf(message)
  if (role === 'system' || role === 'developer') return []
  return [
    ...(text ? [`${role}: ${text}`] : []),
    ...calls.map((call) => `call: ${call.function.name} ${call.function.arguments}`),
  ]
}
