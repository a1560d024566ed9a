import type { Exported, ExportRequest } from '../../../shared/export/formats.ts'
import { maskRecording } from '../../../shared/export/mask/recording.ts'
import { Redactor } from '../../../shared/export/redactor.ts'
import { markdownSummary } from '../../../shared/export/summary.ts'
import { type Recording, serializeRecording } from '../../../shared/formats/recording.ts'
import type { Header } from '../../../shared/formats/settings.ts'
import { InputError } from '../../../shared/input-error.ts'
import { scenarioFromThread } from '../../../shared/scenario/from-thread.ts'
import { foldWithTimeline } from '../../../shared/timeline/timeline-fold.ts'
import type { ThreadView } from '../../../shared/timeline/view.ts'
import type { Platform } from '../api.ts'
import { reportPage } from './report.ts'

/** The platform adds what a recording lacks: the bytes of attachments, and the agent's headers. */
export async function exportRecording(
  platform: Platform,
  original: Recording,
  { format, maskText }: ExportRequest,
): Promise<Exported> {
  const redactor = new Redactor([original], storedHeaders(platform, original))
  const redacted = redactor.recording(original)
  const recording = maskText ? maskRecording(redacted) : redacted
  const thread = foldWithTimeline(recording)
  const writers = {
    html: () =>
      reportPage({
        title: null,
        recordings: [serializeRecording(recording)],
        checks: [],
        textMasked: maskText,
      }),
    md: () => markdownSummary(thread),
    jsonl: () => serializeRecording(recording),
    async yaml() {
      const files = maskText ? undefined : await attachedFiles(platform, original, redactor)
      return scenarioFromThread(thread, { files })
    },
  }
  const text = await writers[format]()
  const { masked } = redactor
  const untouched = masked.length === 0 && !maskText
  return {
    text,
    title: thread.title,
    masked,
    changedRules: untouched ? [] : changedRules(foldWithTimeline(original), thread),
  }
}

function storedHeaders(platform: Platform, { header }: Recording): Header[] {
  try {
    return platform.agents.target(header.agent.id).headers
  } catch (error) {
    if (error instanceof InputError) return []
    throw error
  }
}

async function attachedFiles(
  platform: Platform,
  { entries }: Recording,
  redactor: Redactor,
): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>()
  for (const { id } of entries.flatMap((one) => (one.kind === 'request' ? one.attachments : []))) {
    const bytes = files.has(id) ? null : await platform.files.read(id)
    if (bytes) files.set(id, redactor.file(bytes))
  }
  return files
}

function changedRules(original: ThreadView, exported: ThreadView): string[] {
  const placesIn = ({ turns }: ThreadView): Map<string, string> =>
    new Map(
      turns.flatMap(({ number, findings }) =>
        findings.map(({ rule, severity, row, count }) => [
          [number, rule, severity, row, count].join(),
          rule,
        ]),
      ),
    )
  const [before, after] = [placesIn(original), placesIn(exported)]
  const changed = [...before, ...after].filter(([place]) => before.has(place) !== after.has(place))
  return [...new Set(changed.map(([, rule]) => rule))]
}
