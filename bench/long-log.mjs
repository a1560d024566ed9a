import { openAsBlob } from 'node:fs'
import { join } from 'node:path'
import { CLI, makeFolder, postRaw, timeProcess } from './processes.mjs'

/** @typedef {import('./processes.mjs').Service} Service */

/**
 * Records a turn, by default of 1,000,000 frames.
 * @param {string} url Of the benchmark's agent.
 * @param {string} [input]
 * @param {string[]} flags
 */
export async function recordLongLog(url, input = 'deltas 1000000', ...flags) {
  const path = join(makeFolder(), 'long.jsonl')
  await timeProcess([CLI, 'send', url, input, '--json', '--record', path, ...flags])
  return path
}

/**
 * @param {Service} app
 * @param {string} path
 * @returns {Promise<string>} The thread's id.
 */
export async function importLog(app, path) {
  const response = await postRaw(app, 'threads/import', await openAsBlob(path))
  return JSON.parse(await response.text()).thread.id
}

/**
 * @param {Service} app
 * @param {string} id
 * @param {{ format: string, maskText: boolean }} request
 */
export async function exportThread(app, id, request) {
  const response = await postRaw(app, `threads/${id}/export`, JSON.stringify(request))
  await response.body?.pipeTo(new WritableStream())
}
