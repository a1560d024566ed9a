import { Option } from 'commander'
import { formatDuration, parseDuration } from '../../shared/duration.ts'
import { cleanUrl } from '../platform/typed-input.ts'
import { waitUntilListening } from '../wait-until-listening.ts'
import { printAside } from './output.ts'

export interface WaitOption {
  waitForAgent?: number
}

export function waitOption(): Option {
  return new Option(
    '--wait-for-agent <time>',
    'first wait until the agent listens, for at most a time such as 60s',
  ).argParser(parseDuration)
}

/** The command goes on either way, so that an agent that never started is in its results. */
export async function waitForAgent(address: string, options: WaitOption): Promise<void> {
  const ms = options.waitForAgent
  if (ms === undefined) return
  const url = new URL(cleanUrl(address))
  if (await waitUntilListening(url, ms)) return
  printAside(`notice: Nothing listened on ${url.host} within ${formatDuration(ms)}.`)
}
