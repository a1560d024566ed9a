import { readFileSync } from 'node:fs'
import type { CHECK_FORMATS } from '../../../shared/api/runs.ts'
import { jsonStringPieces } from '../../../shared/export/json-pieces.ts'
import { recordingLines } from '../../../shared/formats/recording.ts'
import type { Header } from '../../../shared/formats/settings.ts'
import { type ReadOptions, readThreads } from '../../../shared/import/read-file.ts'
import type { CheckRun } from '../../../shared/scenario/results.ts'
import { foldRecording } from '../../../shared/turn/thread-fold.ts'
import { type Export, type ExportJob, exportRecording } from '../export/export.ts'
import { checkJson, Results, summariseCheck } from '../scenarios/results.ts'
import { replaceFile } from '../store/disk.ts'
import { openRecordingFile } from '../store/recording-file.ts'
import { type IndexRecord, recordOf } from '../threads/thread-index.ts'

// All work that reads a whole recording. Large inputs and results are passed as files.

/** Returns the notices about what was skipped. */
export function importRecording(from: string, to: string): string[] {
  const recording = openRecordingFile(from)
  replaceFile(to, recordingLines(recording))
  return recording.notices
}

export interface CaptureJob extends Pick<ReadOptions, 'profile' | 'jsonl'> {
  /** The title of a thread that has no message to take one from. */
  name: string
  /** The file starts with the request's body, which has this many bytes. */
  requestBytes?: number
}

/** Writes a recording for each thread, beside the file. */
export function convertCapture(
  path: string,
  { name, requestBytes, ...options }: CaptureJob,
): { paths: string[]; notices: string[] } {
  const bytes = readFileSync(path)
  const { threads, notices } = readThreads(bytes.subarray(requestBytes), {
    ...options,
    production: false,
    rules: {},
    request: requestBytes === undefined ? undefined : bytes.subarray(0, requestBytes),
    at: new Date().toISOString(),
  })
  const paths = threads.map((recording, index) => {
    const [first] = recording.entries
    if (first?.kind === 'request' && !first.text) {
      recording.entries.push({ kind: 'title', title: name })
    }
    const to = `${path}.${index}`
    replaceFile(to, recordingLines(recording))
    return to
  })
  return { paths, notices }
}

export function summarise(id: string, path: string, size: number): IndexRecord {
  return recordOf(id, foldRecording(openRecordingFile(path, size)), size)
}

export function writeExportReply(job: ExportJob, to: string): void {
  const { pieces, facts } = exportOf(job)
  replaceFile(to, withText(pieces, facts))
}

/** For a format of limited size. */
export function exportText(job: ExportJob): string {
  return [...exportOf(job).pieces].join('')
}

export interface CheckExportJob {
  run: CheckRun
  /** Of the run's threads. */
  paths: string[]
  headers: Header[]
  format: (typeof CHECK_FORMATS)[number]
  modelPrompts: boolean
}

export function writeCheckReply(job: CheckExportJob, to: string): void {
  const { run, paths, headers, format, modelPrompts } = job
  const results = new Results(summariseCheck(run), paths, headers)
  const writers = {
    html: () => results.html({ modelPrompts }),
    json: () => [`${JSON.stringify(checkJson(run, results), null, 2)}\n`],
    junit: () => [results.junit()],
    markdown: () => [results.markdown()],
  }
  replaceFile(to, withText(writers[format]()))
}

function exportOf({ path, request, local }: ExportJob): Export {
  return exportRecording(openRecordingFile(path), request, local)
}

/** The JSON of `{ text, ...rest() }`. */
function* withText(text: Iterable<string>, rest = (): object => ({})): Generator<string> {
  yield '{"text":'
  yield* jsonStringPieces(text)
  yield JSON.stringify({ text: '', ...rest() }).slice('{"text":""'.length)
}
