import { Option } from 'commander'
import { formatDuration, parseDuration } from '../../shared/duration.ts'
import { proxyFor } from '../platform/calls/proxy.ts'
import type { Target } from '../platform/target.ts'
import { waitUntilListening } from '../wait-until-listening.ts'
import { printAside } from './output.ts'

export interface WaitOption {
  waitForAgent?: number
}

export function waitOption(): Option {
  return new Option(
    '--wait-for-agent <time>',
    'first wait until the agent listens, for at most a time such as 60s',
  )
    .argParser(parseDuration)
    .conflicts('start')
}

/** The command goes on either way, so that an agent that never started is in its results. */
export async function waitForAgent(target: Target, options: WaitOption): Promise<void> {
  const ms = options.waitForAgent
  if (ms === undefined) return
  const url = new URL(target.settings.url)
  if (proxyFor(url, target.connection ?? {})) {
    printAside('notice: --wait-for-agent cannot see through a proxy, so it does not wait.')
    return
  }
  if (await waitUntilListening(url, ms)) return
  printAside(`notice: Nothing listened on ${url.host} within ${formatDuration(ms)}.`)
}
