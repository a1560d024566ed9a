import { expect, test } from 'vitest'
import { PROFILES } from '../../shared/profiles/profiles.ts'
import { suggestedUrl } from './suggested-url.ts'

test.each([
  ['eos', 'localhost:8000', 'http://localhost:8000'],
  ['eos', ' [::1]:8000/runs ', 'http://[::1]:8000'],
  ['eos', 'http://localhost:8000/v1/runs/', 'http://localhost:8000/v1'],
  ['eos', 'http://localhost:8000/health', 'http://localhost:8000'],
  ['eos', 'http://localhost:8000/v1', null],
  ['eos', 'http://localhost:8000/', null],
  ['eos', 'local', null],
  ['ag-ui', 'http://localhost:8000/runs', null],
])('under %s, "%s" suggests %s', (profile, typed, meant) => {
  expect(suggestedUrl(typed, PROFILES[profile])).toBe(meant)
})
