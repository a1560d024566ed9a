import type { Usage } from '../events/events.ts'

/** Such as "1,204 tokens in, 88 out". Null where the agent reports no count. */
export function describeUsage(usage: readonly Usage[]): string | null {
  const [input, output, total] = (['inputTokens', 'outputTokens', 'totalTokens'] as const).map(
    (key) =>
      usage.some((model) => model[key] !== undefined)
        ? usage.reduce((sum, model) => sum + (model[key] ?? 0), 0).toLocaleString('en-US')
        : null,
  )
  if (input && output) return `${input} tokens in, ${output} out`
  return (
    (total && `${total} tokens`) ??
    (input && `${input} tokens in`) ??
    (output && `${output} tokens out`) ??
    null
  )
}
