import type { AgentDraft, AgentInfo, AppEvent, AppState, Health } from '../../shared/api/types.ts'
import type { Preferences } from '../../shared/formats/settings.ts'
import type { Models, Processes } from './model/api.ts'
import type { FileStore } from './store/file-store.ts'
import type { Target } from './target.ts'
import type { ThreadStore } from './threads/thread-store.ts'
import type { Watches } from './watch/watches.ts'

export type { Conversation } from './conversation/conversation.ts'
export type { SendOptions } from './conversation/types.ts'
export type { Target }

export interface PlatformOptions {
  /** The data folder. By default `TURNSCOPE_HOME`, or else the system's place for app data. */
  home?: string
  /** Overrides the stored preferences, for this process only. */
  preferences?: Partial<Preferences>
  /** Resolves a host name to addresses, for the rules of production mode. */
  resolve?: (host: string) => Promise<string[]>
}

export interface HealthReply {
  health: Health
  /** Null where no response came. */
  status: number | null
  body: string
}

/** The mock platform. The server, the command line and the scenario runner all drive it. */
export interface Platform {
  readonly home: string
  readonly agents: Agents
  readonly threads: ThreadStore
  readonly files: FileStore
  readonly models: Models
  readonly processes: Processes
  readonly watches: Watches
  state(): AppState
  setPreferences(changes: Partial<Preferences>): Promise<Preferences>
  subscribe(listener: (event: AppEvent) => void): () => void
  publish(event: AppEvent): void
  /** Serves the attachment links of the last run again, where their port is free. */
  reviveLinks(): Promise<void>
  /** Abandons the running turns, ends the agents that it started, and frees every socket and timer. */
  close(): Promise<void>
}

export interface Agents {
  /**
   * Starts the built-in agents, which the window lists first. The command line does not need them.
   */
  startBuiltIn(): Promise<void>
  /** Adds an agent where `id` is null. */
  save(id: string | null, draft: AgentDraft): Promise<AgentInfo>
  remove(id: string): Promise<void>
  target(id: string): Target
  /** The window shows this agent first. */
  openOn(id: string): void
  /** "Test again": the result becomes the agent's health; with `ifRunning`, only if it answered. */
  test(id: string, options?: { ifRunning?: boolean }): Promise<AgentInfo>
  /** One call of the health endpoint, which changes nothing. */
  probe(target: Target, signal?: AbortSignal): Promise<HealthReply>
}
