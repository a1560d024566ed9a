import { z } from 'zod'
import { LIMIT_NAMES } from '../contract/limits.ts'
import { PROFILE_IDS } from '../contract/profile.ts'
import { isJsonObject, type Json, type JsonObject } from '../json.ts'
import { SEVERITIES } from '../rules/finding.ts'
import {
  CLOSE_REASONS,
  DECISIONS,
  type Entry,
  type LinkState,
  PHASES,
  type RecordingHeader,
  type WindowPhases,
} from './entries.ts'

export function createHeaderSchema(): z.ZodType<RecordingHeader> {
  return z.object({
    format: z.literal('turnscope-recording'),
    version: z.literal(1),
    threadId: z.string(),
    createdAt: wallTime(),
    agent: z.object({ id: z.string(), name: z.string(), url: z.string() }),
  })
}

export function linkStateSchema(): z.ZodType<LinkState> {
  return z.union([
    z.enum(['valid', 'expired', 'withheld']),
    z.object({ expiresAfterMs: z.number().nonnegative() }),
  ])
}

export function windowPhasesSchema(): z.ZodType<WindowPhases> {
  const moment = z.number().nullable()
  return z.object({ firstChunk: moment, firstText: moment, firstPaint: moment, end: moment })
}

function wallTime(): z.ZodType<string> {
  return z.iso.datetime({ offset: true })
}

/** A function, so that a command which reads no recording does not pay for building it. */
export function createEntrySchema(): z.ZodType<Entry> {
  const text = z.string()
  const turn = z.int().positive()
  const ms = z.number().nonnegative()
  const observed = { turn, t: ms }
  const link = { ...observed, attachmentId: text, name: text, linkTurn: turn }
  const reply = {
    kind: z.literal('reply'),
    ...observed,
    interruptId: text,
    by: z.union([z.literal('policy'), z.object({ userId: text.nullable() })]),
  }
  const timing = { kind: z.literal('timing'), ...observed }

  const request = z.object({
    kind: z.literal('request'),
    ...observed,
    at: wallTime(),
    parent: turn.nullable(),
    threadId: text,
    runId: text,
    userId: text.nullable(),
    text,
    action: z.discriminatedUnion('type', [
      z.object({ type: z.enum(['send', 'capture']) }),
      z.object({ type: z.enum(['fork', 'resume']), of: turn }),
      z.object({ type: z.literal('resend'), of: turn, sameRunId: z.boolean() }),
    ]),
    attachments: z.array(
      z.object({
        id: text,
        name: text,
        mime: text,
        sizeBytes: ms,
        link: linkStateSchema(),
        url: text.nullable(),
      }),
    ),
    notices: z.array(text),
    url: text,
    headers: z.array(z.tuple([text, text.nullable()])),
    body: z.custom<JsonObject>(isJsonObject),
    settings: z.object({
      profile: z.enum(PROFILE_IDS),
      limits: z.record(z.enum(LIMIT_NAMES), ms.nullable()),
      production: z.boolean(),
      debugging: z.boolean(),
      rules: z.record(text, z.enum([...SEVERITIES, 'off'])),
    }),
    degraded: text.optional(),
  })

  return z.union([
    z.discriminatedUnion('kind', [
      request,
      z.object({ kind: z.literal('title'), title: text }),
      z.object({ kind: z.enum(['sent', 'stop']), ...observed }),
      z.object({
        kind: z.literal('head'),
        ...observed,
        status: z.int(),
        headers: z.array(z.tuple([text, text])),
      }),
      z.object({ kind: z.literal('chunk'), ...observed, base64: z.base64() }),
      z.object({ kind: z.literal('phase'), ...observed, phase: z.enum(PHASES) }),
      z.object({ kind: z.literal('limit'), ...observed, limit: z.enum(LIMIT_NAMES), ms }),
      z.object({
        kind: z.literal('close'),
        ...observed,
        reason: z.enum(CLOSE_REASONS),
        detail: text.optional(),
        fix: text.optional(),
      }),
      z.object({
        kind: z.literal('download'),
        ...link,
        status: z.int(),
        authHeaders: z.array(text),
      }),
      z.object({ kind: z.literal('expire'), ...link }),
      z.object({
        kind: z.literal('policy'),
        ...observed,
        interruptId: text,
        ask: z.boolean(),
        setting: z.enum(['tool', 'agent', 'default']),
      }),
      z.object({
        kind: z.literal('echo'),
        ...observed,
        header: text,
        ranges: z.array(z.tuple([ms, ms])),
        field: text.optional(),
      }),
      z.discriminatedUnion('part', [
        z.object({ ...timing, part: z.literal('store'), totalMs: ms, slowestMs: ms }),
        z.object({ ...timing, part: z.literal('window'), phases: windowPhasesSchema() }),
      ]),
    ]),
    z.object({ ...reply, decision: z.enum(DECISIONS) }),
    z.object({ ...reply, question: text, value: z.custom<Json>((value) => value !== undefined) }),
  ])
}
