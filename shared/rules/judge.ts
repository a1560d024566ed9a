import { type AgentEvent, mayFollow, type Reading, type Remark } from '../contract/events.ts'
import { isIntact, type WireFrame } from '../stream/wire-frame.ts'
import type { Row } from '../turn/view.ts'
import { RULES } from './catalog.ts'
import { type Finding, SEVERITIES } from './finding.ts'
import { Ledger } from './ledger.ts'
import type { Report, Rule, RuleContext, Watcher } from './rule.ts'

type Hooks = { [Name in keyof Watcher]-?: NonNullable<Watcher[Name]>[] }

/** Runs the rules in force over one turn, and folds their reports into findings. */
export class Judge {
  readonly findings: Finding[] = []
  readonly ledger = new Ledger()
  /** Lists for each hook, so that a delta reaches only the few rules that read it. */
  readonly hooks: Hooks = {
    request: [],
    head: [],
    text: [],
    everyFrame: [],
    frame: [],
    frameAfterTerminal: [],
    heartbeat: [],
    strayLine: [],
    invalidBytes: [],
    oversize: [],
    start: [],
    delta: [],
    end: [],
    result: [],
    data: [],
    patchFailed: [],
    terminal: [],
    limit: [],
    download: [],
    close: [],
  }
  private readonly reporters = new Map<string, RuleContext['report']>()

  constructor(private readonly context: Omit<RuleContext, 'ledger' | 'report'>) {
    const overrides = context.turn.request.settings.rules
    const { rules, ruleTerms } = context.profile
    for (const listed of RULES) {
      if (!rules.has(listed.id) || overrides[listed.id] === 'off') continue
      const rule = { ...listed, ...ruleTerms.get(listed.id) }
      const byCause = new Map<string, Finding>()
      const report = (report: Report): Finding => this.report(rule, byCause, report)
      this.reporters.set(rule.id, report)
      for (const [name, hook] of Object.entries(
        rule.watch({ ...context, ledger: this.ledger, report }),
      )) {
        this.hooks[name as keyof Hooks].push(hook)
      }
    }
  }

  frame(frame: WireFrame, reading: Reading | null, row: Row): void {
    const { terminal } = this.ledger
    if (terminal && !(this.context.profile.severalRuns && mayFollow(terminal.event, reading))) {
      for (const hook of this.hooks.frameAfterTerminal) hook(frame, row)
      return
    }
    if (!isFlawlessDelta(frame, reading)) {
      this.ledger.blind ||= isPastReading(frame, reading)
      for (const hook of this.hooks.frame) hook(frame, reading)
    }
    for (const hook of this.hooks.everyFrame) hook(frame)
    if (!reading) return
    for (const event of reading.events) this.event(event, row)
    if (reading.remarks) for (const remark of reading.remarks) this.remark(remark)
  }

  private remark(remark: Remark): void {
    if (!(remark.absence && this.ledger.blind)) this.reporters.get(remark.rule)?.(remark)
  }

  private event(event: AgentEvent, row: Row): void {
    const { hooks, ledger } = this
    switch (event.op) {
      case 'delta': {
        const block = ledger.open[event.kind].get(event.id)
        for (const hook of hooks.delta) hook(event, block)
        ledger.delta(event, block, row)
        break
      }
      case 'start':
        for (const hook of hooks.start) hook(event)
        ledger.start(event, row)
        break
      case 'end': {
        const block = ledger.open[event.kind].get(event.id)
        for (const hook of hooks.end) hook(event, block)
        ledger.end(event, block, row)
        break
      }
      case 'result':
        for (const hook of hooks.result) hook(event)
        break
      case 'run':
        if (ledger.terminal) ledger.nextRun()
        break
      case 'messages':
        break
      case 'finish':
      case 'error':
        for (const hook of hooks.terminal) hook(event)
        ledger.terminal = { event, row }
        break
      default:
        for (const hook of hooks.data) hook(event)
    }
  }

  private report(rule: Rule, byCause: Map<string, Finding>, report: Report): Finding {
    const { rows, request } = this.context.turn
    const row = report.row ?? (rows[rows.length - 1] as Row)
    const known = byCause.get(report.cause ?? '')
    if (known) {
      known.count++
      // A note on every frame would bury the rows that matter.
      if (known.severity !== 'note') mark(row, known)
      return known
    }
    const override = request.settings.rules[rule.id]
    const finding: Finding = {
      rule: rule.id,
      severity: override && override !== 'off' ? override : (report.severity ?? rule.severity),
      basis: rule.basis,
      frame: row.frame,
      row: row.index,
      t: row.t,
      count: 1,
      message: typeof report.message === 'string' ? report.message : report.message(),
      fix: report.fix ?? rule.fix,
    }
    byCause.set(report.cause ?? '', finding)
    this.findings.push(finding)
    mark(row, finding)
    return finding
  }
}

function isFlawlessDelta(frame: WireFrame, reading: Reading | null): boolean {
  return reading?.events[0]?.op === 'delta' && !reading.problems && isIntact(frame)
}

/** A printed dict or a `NaN` is no JSON, however well we guess at it. */
function isPastReading(frame: WireFrame, reading: Reading | null): boolean {
  // A log line without `data:` was never meant as a frame.
  if (frame.framing === 'no-prefix' && reading?.kind === 'unread') return false
  if (!reading || reading.lost) return true
  return frame.notJson === 'python-dict' || frame.notJson === 'non-finite-number'
}

function mark(row: Row, finding: Finding): void {
  if (row.findings?.includes(finding)) return
  row.findings = row.findings ? [...row.findings, finding] : [finding]
  if (!row.severity || SEVERITIES.indexOf(finding.severity) < SEVERITIES.indexOf(row.severity)) {
    row.severity = finding.severity
  }
}
