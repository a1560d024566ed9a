import { createContext, useContext, useEffect, useEffectEvent } from 'react'
import type {
  AgentInfo,
  AppCommand,
  AppEvent,
  AppState,
  ThreadSummary,
} from '../../shared/api/types.ts'
import type { User } from '../../shared/formats/settings.ts'
import type { Client } from '../api/client.ts'
import type { Selection } from '../workbench/store.ts'

/** What the window remembers is in `useRemembered`; the thread's turns are in `useWorkbench`. */
export interface App {
  client: Client
  state: AppState
  /** The agent in the top bar. It follows the open thread, if that thread's agent exists. */
  agent: AgentInfo
  /** Null for an agent with no users. */
  user: User | null
  /** The store's id of the open thread; null on the screen for a new thread. */
  threadId: string | null
  /** Its summary, once the list of threads has come. */
  thread: ThreadSummary | null
  /** Null shows the screen for a new thread. Resolves once it is shown. */
  showThread(id: string | null, selection?: Partial<Selection>): Promise<void>
  /** Shows a turn that this window began, on any branch, if its thread is still open. */
  followTurn(threadId: string, turn: number): void
  chooseAgent(id: string): void
  chooseUser(id: string): void
  /** Does what the native menu's item does. */
  command(command: AppCommand): void
  /** A toast. An error stays until it is dismissed. */
  notify(message: string, level?: 'info' | 'error'): void
  /** Shows a failure as a toast, and then resolves with undefined. */
  attempt<Result>(work: Promise<Result>): Promise<Result | undefined>
  /** Every line of the feed that has an `event`. Returns a function to stop listening. */
  onEvent(listener: (event: AppEvent) => void): () => void
}

export const AppContext = createContext<App | null>(null)

export function useApp(): App {
  const app = useContext(AppContext)
  if (!app) throw new Error('This component needs a server: it cannot be part of a report.')
  return app
}

/** Null in the HTML report, which has no server. */
export function useOptionalApp(): App | null {
  return useContext(AppContext)
}

/** Runs when the native menu or a shortcut gives this command. */
export function useCommand(command: AppCommand, run: () => void): void {
  const { onEvent } = useApp()
  const onCommand = useEffectEvent(run)
  useEffect(
    () => onEvent((event) => event.event === 'command' && event.command === command && onCommand()),
    [onEvent, command],
  )
}
