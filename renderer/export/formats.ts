import type { ExportFormat } from '../../shared/export/formats.ts'

export const FORMAT_LABELS: Record<ExportFormat, { name: string; about: string; save: string }> = {
  html: {
    name: 'Bug report',
    about: 'Chat, timeline and inspector in one file that opens offline.',
    save: 'Save report',
  },
  md: {
    name: 'Summary',
    about: 'Findings, ids and frames, to paste into an issue.',
    save: 'Save summary',
  },
  jsonl: {
    name: 'Recording',
    about: 'To open in Turnscope, or to play as an agent.',
    save: 'Save recording',
  },
  yaml: {
    name: 'Scenario',
    about: 'What you did, as a test that passes once the agent is fixed.',
    save: 'Save scenario file',
  },
}
