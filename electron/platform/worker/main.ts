import { parentPort, workerData } from 'node:worker_threads'
import { InputError } from '../../../shared/input-error.ts'
import { ApiError } from '../api-error.ts'
import * as jobs from './jobs.ts'
import type { JobName, JobOutcome } from './run-in-worker.ts'

const JOBS = { ...jobs }

function run(name: JobName, args: unknown[]): JobOutcome {
  try {
    return { result: Reflect.apply(JOBS[name], null, args) }
  } catch (error) {
    // An error loses its class on the way to the other thread.
    if (!(error instanceof InputError)) throw error
    return { refusal: error.message, status: error instanceof ApiError ? error.status : null }
  }
}

parentPort?.postMessage(run(workerData.name, workerData.args))
