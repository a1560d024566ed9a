import { writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { makeTempDir, removeDir } from '../tests/support/cli.ts'
import { findBrowser } from './find-browser.mjs'

const dir = makeTempDir()
afterAll(() => removeDir(dir))

const [chrome, other] = ['google-chrome', 'my browser'].map((name) => {
  const path = join(dir, process.platform === 'win32' ? `${name}.exe` : name)
  writeFileSync(path, '')
  return path
})
const PATH = [join(dir, 'absent'), other, dir].join(delimiter)

describe('findBrowser', () => {
  it('looks along PATH', () => {
    expect(findBrowser({ PATH, CHROME_PATH: '' })).toBe(chrome)
  })

  it('prefers a setting, which is a path or a name on PATH', () => {
    expect(findBrowser({ PATH, TURNSCOPE_TEST_BROWSER: ` ${other} ` })).toBe(other)
    expect(findBrowser({ PATH, CHROME_BIN: 'my browser' })).toBe(other)
  })

  it('refuses a setting that names no program', () => {
    expect(() => findBrowser({ PATH, CHROME_PATH: dir })).toThrow(/^CHROME_PATH is ".*", and there/)
  })
})
