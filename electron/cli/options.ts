import { type Command, Option } from 'commander'
import { APPROVAL_MODES, type ApprovalMode } from '../../shared/contract/approval-policy.ts'
import type { Limits } from '../../shared/contract/limits.ts'
import { PROFILE_IDS, type ProfileId } from '../../shared/contract/profile-id.ts'
import type { RuleOverrides } from '../../shared/contract/severity.ts'
import type { CaptureSettings } from '../../shared/formats/capture.ts'
import type { Header } from '../../shared/formats/settings.ts'
import {
  agentSettingsSchema,
  type FrontendTool,
  preferencesSchema,
} from '../../shared/formats/settings.ts'
import type { PlatformOptions, Target } from '../platform/api.ts'
import { cleanHeaders, cleanUrl } from '../platform/typed-input.ts'
import {
  oneOf,
  parseHeader,
  parseHeaderEnv,
  parseLimit,
  parsePort,
  parseRule,
  parseWord,
  repeated,
} from './values.ts'

export interface JudgingOptions {
  profile?: ProfileId
  rule?: RuleOverrides[]
  production?: boolean
}

export interface HeaderOptions {
  header?: Header[]
  headerEnv?: Header[]
}

export interface LinkOptions {
  linkHost?: string
  linkBind?: string
  linkHttps?: boolean
}

export interface ApprovalOptions {
  alwaysAsk?: string[]
  approvalMode?: ApprovalMode
  defaultApprovalMode?: ApprovalMode
}

export interface TargetOptions extends JudgingOptions, HeaderOptions, LinkOptions, ApprovalOptions {
  limit?: Partial<Limits>[]
  user?: string
  debugging?: boolean
  tool?: FrontendTool[]
}

export function jsonOption(): Option {
  return new Option('--json', 'print one JSON object, and nothing else, on stdout')
}

export function portingOption(): Option {
  return new Option('--porting', 'list what an AG-UI agent has to change for EOS')
}

export function portOption(description: string): Option {
  return new Option('--port <port>', `${description}; 0 picks a free one`).argParser(parsePort)
}

export function addJudgingOptions(command: Command): Command {
  return command
    .option('--profile <id>', `the contract: ${PROFILE_IDS.join(' or ')} (default: eos)`, (text) =>
      oneOf(text, PROFILE_IDS, 'profile'),
    )
    .option('--rule <id=level>', 'set a rule to off, note, warning or error', repeated(parseRule))
    .option('--production', 'refuse what production would: http and local addresses')
}

export function addHeaderOptions(command: Command, purpose = 'send'): Command {
  return command
    .option('-H, --header <"Name: value">', `a header to ${purpose}`, repeated(parseHeader))
    .option(
      '--header-env <Name=VARIABLE>',
      'the same, with its value from the environment',
      repeated(parseHeaderEnv),
    )
}

export function addLinkOptions(command: Command): Command {
  return command
    .option('--link-host <host>', 'the host name in attachment links', parseWord('--link-host'))
    .option('--link-bind <address>', 'the address that serves them', parseWord('--link-bind'))
    .option('--link-https', 'serve them over https, with a local certificate')
}

/** Every flag of a command that calls an agent, but for the approval policy. */
export function addTargetOptions(command: Command): Command {
  addJudgingOptions(addHeaderOptions(command))
    .option(
      '--limit <name=time>',
      'first-frame, heartbeat, idle or run, such as idle=5s or idle=off',
      repeated(parseLimit),
    )
    .option('--debugging', 'suspend the time limits, for an agent at a breakpoint')
    .option('--user <id>', 'the userId to send', parseWord('--user'))
  return addLinkOptions(command)
}

export function addApprovalOptions(command: Command): Command {
  const mode = (text: string): ApprovalMode => oneOf(text, APPROVAL_MODES, 'approval mode')
  return command
    .option('--always-ask <tool>', 'a tool that always asks', repeated(parseWord('--always-ask')))
    .option('--approval-mode <mode>', `this agent's mode: ${APPROVAL_MODES.join(' or ')}`, mode)
    .option('--default-approval-mode <mode>', 'the default for all agents', mode)
}

export function headersFrom({ header = [], headerEnv = [] }: HeaderOptions): Header[] {
  return cleanHeaders([...header, ...headerEnv])
}

export function judgingFrom(options: JudgingOptions): CaptureSettings {
  return {
    profile: options.profile ?? 'eos',
    production: options.production ?? false,
    rules: Object.assign({}, ...(options.rule ?? [])),
  }
}

export function targetFrom(url: string, options: TargetOptions): Target {
  const base = cleanUrl(url)
  const settings = agentSettingsSchema.parse({
    ...judgingFrom(options),
    name: new URL(base).host,
    url: base,
    debugging: options.debugging,
    limits: Object.assign({}, ...(options.limit ?? [])),
    users: options.user === undefined ? undefined : [{ id: options.user, name: options.user }],
    approvalMode: options.approvalMode,
    alwaysAsk: options.alwaysAsk,
    frontendTools: options.tool,
  })
  return { id: 'command-line', settings, headers: headersFrom(options) }
}

/** For `createPlatform`. */
export function platformOptionsFrom(options: LinkOptions & ApprovalOptions): PlatformOptions {
  const { linkBind: bind, linkHttps: https, defaultApprovalMode } = options
  // Links that are served on one address only can be fetched from no other.
  const host = options.linkHost ?? (bind === '0.0.0.0' || bind === '::' ? undefined : bind)
  const { links } = preferencesSchema.parse({ links: { host, bind, https } })
  return {
    preferences: {
      ...((host || bind || https) && { links }),
      ...(defaultApprovalMode && { approvalMode: defaultApprovalMode }),
    },
  }
}
