import type {
  AgentDraft,
  AgentInfo,
  AppEvent,
  AppState,
  Health,
  ReplyCommand,
  StoredFile,
  ThreadSummary,
  TurnCommand,
} from '../../shared/api/types.ts'
import type { ApprovalMode } from '../../shared/contract/approval-policy.ts'
import type { WindowPhases } from '../../shared/formats/entries.ts'
import type { AgentSettings, Header, Preferences } from '../../shared/formats/settings.ts'
import type { Thread, Turn } from '../../shared/turn/turn.ts'

export interface PlatformOptions {
  /** The data folder. By default `TURNSCOPE_HOME`, or else the system's place for app data. */
  home?: string
  /** Over the stored preferences, for this process only. */
  preferences?: Partial<Preferences>
  /** Resolves a host name to addresses, for the rules of production mode. */
  resolve?: (host: string) => Promise<string[]>
}

/** An agent with its header values, ready to be called. It need not be a stored one. */
export interface Target {
  id: string
  settings: AgentSettings
  headers: Header[]
  /** Its calls neither count towards the three failures nor are refused by them. */
  probing?: boolean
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
  readonly threads: Threads
  readonly files: Files
  state(): AppState
  setPreferences(changes: Partial<Preferences>): Promise<Preferences>
  subscribe(listener: (event: AppEvent) => void): () => void
  publish(event: AppEvent): void
  /** Serves the attachment links of the last run again, where their port is free. */
  reviveLinks(): Promise<void>
  /** Abandons the running turns and frees every socket and timer. */
  close(): Promise<void>
}

export interface Agents {
  /** Starts the built-in agents, which the window lists first. The command line does without. */
  startBuiltIn(): Promise<void>
  /** Adds an agent where `id` is null. */
  save(id: string | null, draft: AgentDraft): Promise<AgentInfo>
  remove(id: string): Promise<void>
  target(id: string): Target
  /** "Test again": the result becomes the agent's health; with `ifRunning`, only if it answered. */
  test(id: string, options?: { ifRunning?: boolean }): Promise<AgentInfo>
  /** One call of the health endpoint, which changes nothing. */
  probe(target: Target, signal?: AbortSignal): Promise<HealthReply>
}

export interface Files {
  add(file: { name: string; mime: string; bytes: Uint8Array }): Promise<StoredFile>
  /** Null for a file that this data folder does not hold. */
  read(id: string): Promise<Uint8Array | null>
}

export interface Threads {
  list(): Promise<ThreadSummary[]>
  summary(id: string): Promise<ThreadSummary>
  create(target: Target, options?: { threadId?: string; title?: string }): Promise<Conversation>
  /** Without a target, turns go to the stored agent that the recording names. */
  open(id: string, target?: Target): Promise<Conversation>
  /** Opens the stored thread with this `threadId`, or starts one under it. */
  openOrCreate(threadId: string, target: Target): Promise<Conversation>
  import(recording: string): Promise<{ thread: ThreadSummary; notices: string[] }>
  /** An import that does not wait for the fold. The thread is listed once it is read or followed. */
  receive(recording: string): { id: string; notices: string[] }
  rename(id: string, title: string): Promise<ThreadSummary>
  remove(id: string): Promise<void>
  /** The recording's text as it is on disk. */
  read(id: string): Promise<string>
  /**
   * Whole lines of the recording, from its first and then as they are written, until `signal` or the
   * thread's removal. A slow reader only falls behind: it holds up no turn.
   */
  follow(id: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array | 'caught-up'>>
  /** Forgets all that is in memory of the thread, as a restart would. */
  unload(id: string): Promise<void>
}

/** One thread with all its branches. It runs one turn at a time. */
export interface Conversation {
  readonly id: string
  /** Of its recording in the data folder. */
  readonly path: string
  readonly view: Thread
  /** Resolves once the request is logged. */
  send(command: TurnCommand, options?: SendOptions): Promise<Turn>
  /** Stores the reply. Resolves with the resuming turn once every pause is answered, else null. */
  reply(command: ReplyCommand, options?: SendOptions): Promise<Turn | null>
  /**
   * Resolves with the latest turn once none runs, those that the approval policy resumed included.
   * Rejects where the turn could not be logged, as on a full disk.
   */
  settled(): Promise<Turn>
  stop(): void
  expireLink(turn: number, attachmentId: string): void
  noteWindowTiming(turn: number, phases: WindowPhases): void
  /** Called after each entry is logged and folded. */
  onChange(listener: () => void): () => void
}

export interface SendOptions {
  /** Presses Stop that long after the request, or as soon as that many frames have come. */
  stop?: { afterMs: number } | { afterFrames: number }
  /** In place of the conversation's own, for this turn and the resumes of the approval policy. */
  target?: Target
  /** The approval policy approves nothing. */
  neverApprove?: boolean
  /** In place of the preference, for this turn and the resumes of the approval policy. */
  defaultApprovalMode?: ApprovalMode
}
