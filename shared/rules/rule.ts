import type {
  DataEvent,
  DeltaEvent,
  EndEvent,
  Reading,
  ResultEvent,
  StartEvent,
  TerminalEvent,
} from '../contract/events.ts'
import type { Profile } from '../contract/profile.ts'
import type {
  CloseEntry,
  DownloadEntry,
  HeadEntry,
  LimitEntry,
  RequestEntry,
} from '../formats/entries.ts'
import type { WireFrame } from '../stream/wire-frame.ts'
import type { Block, Row, TurnView } from '../turn/view.ts'
import type { Basis, Finding, Severity } from './finding.ts'
import type { Ledger, Tracked } from './ledger.ts'

export interface Rule {
  id: string
  family: string
  severity: Severity
  basis: Basis
  /** When it fires. */
  summary: string
  /** The general fix. A finding may give a closer one. */
  fix: string
  /** Called once for each turn. */
  watch(context: RuleContext): Watcher
}

export type RuleTerms = Partial<Pick<Rule, 'severity' | 'basis' | 'summary' | 'fix'>>

export interface RuleContext {
  turn: TurnView
  profile: Profile
  /** As it stood before the event that a hook is given. */
  ledger: Ledger
  /** The calls of the turns that this one resumes, by id. */
  earlierCalls: ReadonlyMap<string, Block>
  /** The file's name by the secret of its link, for every link issued in the thread so far. */
  links: ReadonlyMap<string, string>
  /** Returns the finding that the report became, or was folded into. */
  report(report: Report): Finding
}

export interface Report {
  /** Reports of one rule and cause fold into one finding. */
  cause?: string
  /** A function, where building the text for every repeat would be slow. */
  message: string | (() => string)
  fix?: string | undefined
  severity?: Severity
  /** By default the latest row. */
  row?: Row | undefined
}

/** Events reach these hooks repaired, and only up to the terminal frame. */
export interface Watcher {
  request?(request: RequestEntry): void
  head?(head: HeadEntry): void
  /** A piece of the body, cut anywhere. */
  text?(text: string): void
  everyFrame?(frame: WireFrame): void
  /** Skips flawless deltas, which are nearly all frames. `reading` is null without a JSON object. */
  frame?(frame: WireFrame, reading: Reading | null): void
  frameAfterTerminal?(frame: WireFrame, row: Row): void
  heartbeat?(comment: string): void
  strayLine?(line: string): void
  invalidBytes?(frame: WireFrame): void
  oversize?(what: string): void
  start?(event: StartEvent): void
  /** `block` is undefined where the id is not open. */
  delta?(event: DeltaEvent, block: Tracked | undefined): void
  end?(event: EndEvent, block: Tracked | undefined): void
  result?(event: ResultEvent): void
  data?(event: DataEvent): void
  patchFailed?(event: DataEvent, failure: string): void
  terminal?(event: TerminalEvent): void
  limit?(limit: LimitEntry): void
  download?(download: DownloadEntry): void
  close?(close: CloseEntry): void
}

export function family(name: string, rules: Omit<Rule, 'family'>[]): Rule[] {
  return rules.map((rule) => ({ ...rule, family: name }))
}
