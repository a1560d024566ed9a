import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { version } from '../package.json'

const here = dirname(fileURLToPath(import.meta.url))

/** This file runs from electron/, or as part of a chunk in dist/node/ (in an asar or not). */
const ROOT = basename(here) === 'electron' ? dirname(here) : dirname(dirname(here))

export const DIST_DIR: string = join(ROOT, 'dist')
export const SCENARIOS_DIR: string = join(ROOT, 'scenarios')
export const VERSION: string = version
