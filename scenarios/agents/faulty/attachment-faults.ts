import { setTimeout } from 'node:timers/promises'
import { finished } from '../eos/frames.ts'
import { sleep, withHeartbeats } from '../eos/wire.ts'
import { answer, type Fault, type FaultContext } from './fault.ts'

/** Headers that any request has. All other headers were set by the user for this agent. */
const ORDINARY_HEADER =
  /^(?:host|connection|accept.*|content-.*|transfer-encoding|user-agent|cache-control)$/
const WAIT_FOR_STOP_MS = 30_000
const AFTER_STOP_MS = 1500

async function statusOf(link: string, headers: [string, string][] = []): Promise<string> {
  try {
    const response = await fetch(link, { headers })
    await response.body?.cancel()
    return `The link answered ${response.status}.`
  } catch {
    return 'The link could not be reached.'
  }
}

function withLink(
  rule: string,
  label: string,
  play: (link: string, context: FaultContext) => Promise<string | null> | string,
): Fault {
  return {
    rule,
    label,
    attaches: true,
    async play(context) {
      const link = context.turn.attachments[0]?.url
      const text = link ? await play(link, context) : 'Attach a file to this prompt.'
      if (text) context.frames.send(...answer(text))
    },
  }
}

export const ATTACHMENT_FAULTS: Fault[] = [
  withLink('attachment-url-leaked', 'Show the link of a file', (link) => `Your file is at ${link}`),
  withLink('attachment-auth-sent', 'Send its headers to a link', async (link, { request }) => {
    const own = [...request.headers].filter(([name]) => !ORDINARY_HEADER.test(name))
    if (own.length === 0) return 'Give this agent a header in its settings, and send this again.'
    return `I sent my own headers along. ${await statusOf(link, own)}`
  }),
  {
    rule: 'attachment-not-saved',
    label: 'Keep the link and not the file',
    attaches: true,
    async play({ turn, memory, frames }) {
      const kept = memory.link
      memory.link ??= turn.attachments[0]?.url
      const next = memory.link
        ? 'I kept the link. Expire it, and send this prompt again.'
        : 'Attach a file to this prompt.'
      frames.send(...answer(kept ? `I used the earlier link. ${await statusOf(kept)}` : next))
    },
  },
  {
    rule: 'system-notice-echoed',
    label: 'Repeat the notice about a withheld file',
    attaches: true,
    play({ turn: { input }, frames }) {
      const hint = 'Attach a file, set its link to withheld, and send this prompt again.'
      frames.send(...answer(input.includes('\n') ? `You wrote: ${input}` : hint))
    },
  },
  withLink('worked-after-stop', 'Keep working after Stop', async (link, { frames, wire }) => {
    frames.say('Press Stop now. I will download your file anyway.')
    try {
      await withHeartbeats(wire, () => sleep(WAIT_FOR_STOP_MS, wire.signal))
      frames.send(finished())
    } catch {
      await setTimeout(AFTER_STOP_MS)
      await statusOf(link)
    }
    return null
  }),
]
