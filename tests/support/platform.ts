import { onTestFinished } from 'vitest'
import { createPlatform } from '../../electron/platform/platform.ts'
import { agentSettingsSchema } from '../../shared/formats/settings.ts'
import { makeTempDir, removeDir } from './cli.ts'
import { startRawAgent } from './raw-agent.ts'

// For Vitest: whatever these start is closed when the test ends.

export function tempDir() {
  const dir = makeTempDir()
  onTestFinished(() => removeDir(dir))
  return dir
}

export async function rawAgent(script, options) {
  const agent = await startRawAgent(script, options)
  onTestFinished(() => agent.close())
  return agent
}

export async function openPlatform(options = {}) {
  const platform = await createPlatform({ ...options, home: options.home ?? tempDir() })
  onTestFinished(() => platform.close())
  return platform
}

export const targetAt = (url, { headers = {}, ...settings } = {}) => ({
  id: 'test',
  settings: agentSettingsSchema.parse({ name: 'Test', url, ...settings }),
  headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
})

/** Sends a text or a command, and resolves with the last turn that it led to. */
export async function say(conversation, command = 'Hello', options = {}) {
  await conversation.send(
    typeof command === 'string' ? { type: 'send', text: command } : command,
    options,
  )
  return conversation.settled()
}

/** A platform with a thread on a scripted agent. */
export async function talkTo(script, settings, options) {
  const agent = await rawAgent(script)
  const platform = await openPlatform(options)
  const target = targetAt(agent.url, settings)
  const conversation = await platform.threads.create(target)
  return { agent, platform, target, conversation, say: say.bind(null, conversation) }
}

/** Resolves once `holds()` does, which it asks after each entry. */
export const until = (conversation, holds) =>
  new Promise((resolve) => {
    const look = () => holds() && resolve()
    conversation.onChange(look)
    look()
  })
