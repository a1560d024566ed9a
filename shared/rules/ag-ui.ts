import { headerValue, PLAYED_RUN_HEADER } from '../formats/response.ts'
import { isFrontendCall } from '../profiles/ag-ui/pauses.ts'
import { parseObject } from '../stream/diagnose.ts'
import { quote } from '../text.ts'
import { isSuccess } from './block-tracker.ts'
import { family, type Rule } from './rule.ts'

/** The profile's reader finds these, as it alone follows chunks, spans and owners. */
const FROM_REMARKS: Rule['watch'] = () => ({})

export const agUiRules = family('AG-UI only', [
  {
    id: 'run-started-missing',
    severity: 'error',
    basis: 'stated',
    summary: 'The stream opens with neither `RUN_STARTED` nor `RUN_ERROR`.',
    fix: "Send `RUN_STARTED` first, with the request's `threadId` and `runId`.",
    watch: FROM_REMARKS,
  },
  {
    id: 'run-started-twice',
    severity: 'error',
    basis: 'stated',
    summary: '`RUN_STARTED` comes while a run is active.',
    fix: 'Send `RUN_STARTED` once for each run. If an adapter sends it, do not send your own; announce an inner agent with `SUBAGENT_STARTED`.',
    watch: FROM_REMARKS,
  },
  {
    id: 'run-identity',
    severity: 'warning',
    basis: 'stated',
    summary:
      '`RUN_STARTED` and `RUN_FINISHED` name different runs or threads. A note where they agree, but are not those of the request.',
    fix: "Put the request's `threadId` and `runId` on both frames.",
    watch: ({ report, turn, tracker }) => ({
      close({ reason }) {
        const { request, head } = turn
        const terminal = tracker.terminal?.at
        const played = head !== null && headerValue(head, PLAYED_RUN_HEADER) !== null
        if (terminal?.type !== 'RUN_FINISHED' || reason === 'stopped' || played) return
        if (request.action.type === 'capture') return
        const frame = parseObject(terminal.raw)
        const key = (['threadId', 'runId'] as const).find((key) => frame?.[key] !== request[key])
        if (!key) return
        report({
          at: terminal,
          severity: 'note',
          message: `The last run's \`${key}\` is ${quote(String(frame?.[key]), 48)}, but the request's is ${quote(request[key])}.`,
        })
      },
    }),
  },
  {
    id: 'frame-retired',
    severity: 'warning',
    basis: 'stated',
    summary:
      'A shape of the 0.x SDKs: a `THINKING_*` frame, a `binary` content part, or a null that clients still let pass. It is read as its successor.',
    fix: 'Upgrade the AG-UI SDK and the adapter to 1.0, or send the `REASONING_*` frames, each with a `messageId`. Clients translate the old frames only for a time.',
    watch: FROM_REMARKS,
  },
  {
    id: 'unknown-field',
    severity: 'note',
    basis: 'stated',
    summary:
      'A frame has a field that AG-UI 1.0 does not know. A warning for an unknown outcome, role, content part or patch operation.',
    fix: 'Check the spelling: names are camelCase. Data of your own goes under `metadata`.',
    watch: FROM_REMARKS,
  },
  {
    id: 'line-endings',
    severity: 'warning',
    basis: 'stated',
    summary:
      'Lines end in CR or CRLF, where AG-UI demands LF. A note for a capture, which may have been saved that way.',
    fix: 'End lines with `\\n` alone. With sse-starlette, pass `sep="\\n"` to `EventSourceResponse`.',
    watch({ report, turn }) {
      let seen = false
      return {
        text(text) {
          seen ||= text.includes('\r')
        },
        close() {
          if (!seen) return
          report({
            at: turn.firstFrame,
            message:
              'Lines end in CR or CRLF. Turnscope reads them, but `@ag-ui/client` cannot split such a stream.',
            ...(turn.request.action.type === 'capture' && { severity: 'note' }),
          })
        },
      }
    },
  },
  {
    id: 'chunk-conflict',
    severity: 'error',
    basis: 'stated',
    summary:
      "A later chunk contradicts the first one of its item, or could continue several subagents' items.",
    fix: 'Give the role, the name and the parent on the first chunk. Later chunks leave them out, or repeat them unchanged.',
    watch: FROM_REMARKS,
  },
  {
    id: 'subagent-mismatch',
    severity: 'error',
    basis: 'stated',
    summary:
      "A frame's `subagentRunId` is not that of the message, call or step that it continues; or a subagent's parent was never started.",
    fix: 'Keep the `subagentRunId` of the start on every frame of a block. A tool call has the owner of its parent message.',
    watch: FROM_REMARKS,
  },
  {
    id: 'message-id-reused',
    severity: 'warning',
    basis: 'stated',
    summary:
      'Messages in different roles share a `messageId`. A note for the id of a message in an earlier turn.',
    fix: 'Give each message an id that is unique in its thread, such as a UUID. Reasoning, activities and tool results are messages too.',
    watch: FROM_REMARKS,
  },
  {
    id: 'call-reopened',
    severity: 'note',
    basis: 'inferred',
    summary:
      'A tool call is started again after its end. That is allowed, but clients differ on what it does to the arguments.',
    fix: 'Send each call once, and give a new call a new `toolCallId`.',
    watch: FROM_REMARKS,
  },
  {
    id: 'pending-calls',
    severity: 'warning',
    basis: 'stated',
    summary:
      '`pendingToolCallIds` is not the list of the calls that the run left without a result.',
    fix: 'List exactly the calls that got no `TOOL_CALL_RESULT`, or leave `pendingToolCallIds` out.',
    watch: FROM_REMARKS,
  },
  {
    id: 'resumed-call-dangling',
    severity: 'note',
    basis: 'inferred',
    summary: 'A resumed run succeeds with no result for the call that its interrupt was about.',
    fix: 'Send `TOOL_CALL_RESULT` for the call in the run that resumes, after a rejection too.',
    watch({ report, tracker, answeredPauses }) {
      const waiting = new Map(
        answeredPauses.flatMap((pause) =>
          pause.tool?.name && !isFrontendCall(pause) ? [[pause.tool.callId, pause.tool.name]] : [],
        ),
      )
      return {
        result({ id }) {
          waiting.delete(id)
        },
        messages({ results }) {
          for (const { id } of results) waiting.delete(id)
        },
        terminal(event) {
          if (!isSuccess(event) || tracker.sawUnreadableFrame) return
          for (const name of waiting.values()) {
            report({
              message: `The call of ${quote(name)} got no result. It stays so in the \`messages\` of later turns, which many models refuse.`,
            })
          }
        },
      }
    },
  },
  {
    id: 'frontend-tool-answered',
    severity: 'warning',
    basis: 'stated',
    summary: "The agent sent a result for a tool from the request's `tools`.",
    fix: 'Send no result for a frontend tool. Finish the run: the result comes as a tool message in the next request.',
    watch: FROM_REMARKS,
  },
])
