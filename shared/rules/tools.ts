import { parseJson, stringOrNull } from '../json.ts'
import { callsIn, historyIn } from '../profiles/ag-ui/content.ts'
import { quote } from '../text.ts'
import { isSuccess, nameBlock } from './block-tracker.ts'
import { family } from './rule.ts'

export const toolRules = family('Tool calls', [
  {
    id: 'tool-args-not-json',
    severity: 'warning',
    basis: 'draft',
    summary: "A call's joined arguments are neither empty nor JSON.",
    fix: 'The deltas of one call must join to one JSON value: `json.dumps(args)` or `JSON.stringify(args)`, whole or in pieces.',
    watch: ({ report, tracker }) => ({
      end(_event, call) {
        if (
          call?.kind !== 'tool' ||
          tracker.sawUnreadableFrame ||
          tracker.orphans.tool.has(call.id)
        )
          return
        if (call.text.trim() === '' || parseJson(call.text) !== undefined) return
        const merged = /\}\s*\{/.test(call.text)
        report({
          message: () =>
            `The arguments of ${nameBlock(call)} are no JSON${merged ? ', but several objects in a at' : ''}: ${quote(call.text)}.`,
          fix: merged
            ? 'Give each parallel call its own `toolCallId` (models tell them apart by `index`), and send the arguments of a call once.'
            : undefined,
        })
      },
    }),
  },
  {
    id: 'tool-result-missing',
    severity: 'warning',
    basis: 'inferred',
    summary: 'The turn succeeds while a tool call still waits for its `TOOL_CALL_RESULT`.',
    fix: 'Send `TOOL_CALL_RESULT` for every call, a failed one too. The platform never makes one up.',
    watch({ report, tracker }) {
      const answered = new Set<string>()
      return {
        result({ id }) {
          answered.add(id)
        },
        terminal(event) {
          if (!isSuccess(event) || tracker.sawUnreadableFrame) return
          const waiting = [...tracker.started.tool.values()].filter(({ id }) => !answered.has(id))
          for (const call of waiting) {
            report({
              at: call.start,
              message: () =>
                `The ${nameBlock(call)} (${quote(call.name)}) has no result, though the turn succeeded.`,
            })
          }
        },
      }
    },
  },
  {
    id: 'tool-result-unknown',
    severity: 'warning',
    basis: 'inferred',
    summary:
      'A `TOOL_CALL_RESULT` matches no call of this turn, nor of the paused turn that it resumes.',
    fix: "Give the result the `toolCallId` of its `TOOL_CALL_START`, not the id of the tool's message or run.",
    watch({ report, tracker, earlierCalls, turn }) {
      const sentCalls = new Set(
        historyIn(turn.request.body)
          .flatMap(callsIn)
          .map(({ id }) => id),
      )
      const ignoredCalls = new Set<string | null>()
      return {
        frame({ json }, reading) {
          if (reading?.ignored) ignoredCalls.add(stringOrNull(json?.toolCallId))
        },
        result({ id }) {
          const known = [
            tracker.started.tool,
            tracker.orphans.tool,
            earlierCalls,
            sentCalls,
            ignoredCalls,
          ]
          if (tracker.sawUnreadableFrame || known.some((calls) => calls.has(id))) return
          report({
            message: () =>
              `\`TOOL_CALL_RESULT\` is for ${quote(id)}, a call that was never started.`,
          })
        },
      }
    },
  },
])
