import type { LinkState, Outcome, Reply, WindowPhases } from '../formats/entries.ts'
import type { AgentSettings, AgentSettingsInput, Header, Preferences } from '../formats/settings.ts'
import type { JsonObject } from '../json.ts'
import type { ModelInfo, ProcessInfo, ReleaseCommand } from './model.ts'

/**
 * The loopback API. Each call carries `Authorization: Bearer <token>`; the address carries the token
 * as `#token=…`. A failure is `{ error }` with a 4xx or 5xx status; 409 is a thread that is busy or a
 * pause that was already answered.
 */
export interface CoreRoutes {
  'GET /api/state': { reply: AppState }
  'PATCH /api/preferences': { body: Partial<Preferences>; reply: Preferences }
  'POST /api/agents': { body: AgentDraft; reply: AgentInfo }
  'PUT /api/agents/:id': { body: AgentDraft; reply: AgentInfo }
  'DELETE /api/agents/:id': { reply: null }
  /** With `?ifRunning=true`, an agent that gives no response keeps the health that it had. */
  'POST /api/agents/:id/health': { reply: AgentInfo }
  /** Runs the command of `--start` again. Replies once the agent listens and its health is tested. */
  'POST /api/agents/:id/restart': { reply: AgentInfo }
  /** Turning it off lets every held call go on. */
  'PUT /api/agents/:id/model/hold': { body: { hold: boolean }; reply: null }
  'POST /api/agents/:id/model/release': { body: ReleaseCommand; reply: null }
  /** With their values, for "Copy as curl" when the user asks for them. */
  'GET /api/agents/:id/headers': { reply: Header[] }
  /** The body is the file's bytes; `?name=` and `?mime=` describe it. */
  'POST /api/files': { reply: StoredFile }
  /** Newest first. */
  'GET /api/threads': { reply: ThreadSummary[] }
  'POST /api/threads': { body: { agentId: string }; reply: ThreadSummary }
  /** The body is a recording's text. */
  'POST /api/threads/import': { reply: { thread: ThreadSummary; notices: string[] } }
  /** The same without waiting for the server's fold, for a window that follows the thread next. */
  'POST /api/threads/receive': { reply: { id: string; notices: string[] } }
  'PATCH /api/threads/:id': { body: { title: string }; reply: ThreadSummary }
  'DELETE /api/threads/:id': { reply: null }
  /** Replies once the request is logged. */
  'POST /api/threads/:id/turns': { body: TurnCommand; reply: { turn: number } }
  'POST /api/threads/:id/stop': { reply: null }
  /** `resumed` is the new turn, once the last answer is in. */
  'POST /api/threads/:id/replies': { body: ReplyCommand; reply: { resumed: number | null } }
  'POST /api/threads/:id/expire': { body: { turn: number; attachmentId: string }; reply: null }
  'POST /api/threads/:id/timing': { body: { turn: number; phases: WindowPhases }; reply: null }
}

/**
 * `GET /api/events?thread=<id>` is a window's one long connection, in JSON Lines: these events,
 * and between them the lines of that thread's recording, from its first and then as they are written.
 */
export type AppEvent =
  /** The first line, and again on every change. */
  | { event: 'state'; state: AppState }
  | { event: 'thread'; thread: ThreadSummary }
  | { event: 'thread-removed'; id: string }
  /** All that was on disk has been sent; later lines are live. */
  | { event: 'caught-up' }
  /** With `about`, it tells of an agent's process or model. */
  | { event: 'notice'; level: 'info' | 'error'; message: string; about?: 'agent' }
  /** From the native menu, or a recording opened from the desktop. */
  | { event: 'command'; command: AppCommand; threadId?: string }

export type AppCommand =
  | 'new-thread'
  | 'open-recording'
  | 'show-thread'
  | 'add-agent'
  | 'agent-settings'
  | 'check-agent'
  | 'scenarios'
  | 'export'
  | 'preferences'
  | 'shortcuts'

export interface AppState {
  version: string
  home: string
  agents: AgentInfo[]
  /** The agent that the command line named, for the window to show first. */
  firstAgentId: string | null
  preferences: Preferences
  /** The certificate that an agent must trust, while links are https. */
  linkCertificatePath: string | null
  /** Such as a damaged settings file or a read-only data folder. */
  problems: string[]
}

export interface AgentDraft {
  settings: AgentSettingsInput
  /** A null value keeps the stored one. */
  headers: { name: string; value: string | null }[]
  /** PEM texts and the proxy. A field that is left out keeps its value, and an empty one loses it. */
  connection?: Partial<Record<'ca' | 'cert' | 'key' | 'passphrase' | 'proxy' | 'noProxy', string>>
}

/** What the window may know of an agent's TLS and proxy settings. */
export interface ConnectionInfo {
  /** Descriptions of the certificates. */
  ca: string | null
  cert: string | null
  hasKey: boolean
  /** With `***` for its user and password, which a draft may send back to keep them. */
  proxy: string
  noProxy: string
}

export interface AgentInfo {
  id: string
  settings: AgentSettings
  headerNames: string[]
  connection: ConnectionInfo
  /** Null for the user's own agents. */
  builtIn: { about: string; prompts: SuggestedPrompt[]; organisationPath?: string } | null
  health: Health
  /** Null unless Turnscope plays its model, by its settings or by `--model`. */
  model: ModelInfo | null
  /** Null unless Turnscope started it. */
  process: ProcessInfo | null
  /** Why production would refuse the address; empty where it would not. */
  productionRefusals: string[]
}

export interface SuggestedPrompt {
  label: string
  text: string
  /** Prompts of one group are shown together. */
  group: string
  attach?: { name: string; mime: string; content: string }
}

export interface Health {
  /** `unknown` before the first test, and where the profile has no health endpoint. */
  state: 'unknown' | 'healthy' | 'degraded' | 'unavailable'
  reason: string | null
  fix: string | null
  latencyMs: number | null
  /** The test got a 404 or 405, as from an agent whose contract has no health endpoint. */
  endpointMissing?: boolean
  /** Calls in a row that got no stream or no valid health reply. */
  failures: number
}

export interface StoredFile {
  id: string
  name: string
  mime: string
  sizeBytes: number
}

export interface ThreadSummary {
  /** Names the recording in the store. It is not the `threadId`, which two imports may share. */
  id: string
  title: string
  /** The onboarding check made it, and the user has not renamed it. */
  ofCheck: boolean
  agentId: string
  agentName: string
  updatedAt: string
  turns: number
  /** Of the latest turn; null while it runs, or with no turn. */
  outcome: Outcome | null
  running: boolean
  errors: number
  warnings: number
}

export interface AttachmentDraft {
  /** A stored file. Sending it again keeps this id and issues a new link. */
  id: string
  name: string
  mime: string
  link: LinkState
}

/** `userId` defaults to the user of the turn before, or else to the agent's first user. */
export type TurnCommand = {
  userId?: string
  /** As `--model-fault` takes it. */
  modelFault?: string
} /** On the branch with this `threadId`; without one, on the branch of the latest turn. */ & (
  | { type: 'send'; text: string; attachments?: AttachmentDraft[]; branch?: string }
  | { type: 'fork'; of: number; text: string; attachments?: AttachmentDraft[] }
  /** With `text`, another input goes out, to see whether the agent replays its earlier answer. A `body` goes out as it is. */
  | { type: 'resend'; of: number; sameRunId: boolean; text?: string; body?: JsonObject }
)

export type ReplyCommand = Reply & { turn: number; userId?: string; modelFault?: string }
