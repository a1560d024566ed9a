import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { STARTERS, startStarter } from './agents/starters.ts'
import { makeTempDir, removeDir, runCli } from './support/cli.ts'

const PAGES = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
)

const blocksOf = (text, language) =>
  [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(([, tag, block]) =>
    tag === language ? [block] : [],
  )

const wordsOf = (line) =>
  [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word)

const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

const scratch = makeTempDir()
cpSync('scenarios', join(scratch, 'scenarios'), { recursive: true })
const starter = await startStarter(STARTERS[0])
afterAll(async () => {
  await starter.close()
  removeDir(scratch)
})

async function expectCleanRun(args) {
  const env = { TURNSCOPE_HOME: join(scratch, 'home') }
  const { code, stdout, stderr } = await runCli(args, { cwd: scratch, env })
  expect(code, `turnscope ${args.join(' ')}\n${stdout}${stderr}`).toBe(0)
}

describe.each(PAGES)('%s', (page) => {
  const text = readFileSync(page, 'utf8')

  test('links only to what exists', () => {
    const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(
      ([, file, anchor]) => {
        const path = file ? join(dirname(page), file) : page
        if (!existsSync(path)) return true
        return anchor && !anchorsOf(readFileSync(path, 'utf8')).includes(anchor)
      },
    )
    expect(broken.map(([link]) => link)).toEqual([])
  })

  test.each(blocksOf(text, 'sh'))('shows commands that run (%#)', async (block) => {
    for (const line of block.trim().split('\n')) {
      const [program, ...args] = wordsOf(line.replaceAll('http://localhost:8000', starter.url))
      expect(program).toBe('turnscope')
      await expectCleanRun(args)
    }
  })

  const scenarios = blocksOf(text, 'yaml').filter((block) => /^steps:/m.test(block))
  test.each(scenarios)('shows a scenario that passes (%#)', async (block) => {
    writeFileSync(join(scratch, 'shown.yaml'), block)
    await expectCleanRun(['run', 'shown.yaml'])
  })
})
