import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { startStandIn } from '../support/stand-in.ts'

const START = fileURLToPath(new URL('start.mjs', import.meta.url))

/** Starts an agent of `start.mjs`, with a stand-in of its own unless `env` names another. */
export async function startAgent(name, env = {}) {
  const model = await startStandIn()
  const child = spawn(process.env.TURNSCOPE_TEST_NODE ?? process.execPath, [START, name], {
    env: { ...process.env, PORT: '0', ...model.variables, ...env },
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
    modelInput: () => model.prompts.at(-1).messages.flatMap(linesOf),
    async close() {
      child.kill()
      await Promise.all([exited, model.close()])
    },
  }
}

function linesOf({ role, text, toolCalls }) {
  return [
    ...(text ? [`${role}: ${text}`] : []),
    ...toolCalls.map((call) => `call: ${call.name} ${call.arguments}`),
  ]
}
