import type { ThreadView, TurnView } from './view.ts'

export interface Branch {
  threadId: string
  /** The branch that holds the edited turn; null for the main branch. */
  forkedFrom: string | null
  first: TurnView
  last: TurnView
}

/** In the order in which they were opened. */
export function branchesOf(thread: ThreadView): Branch[] {
  const branches = new Map<string, Branch>()
  for (const turn of thread.turns) {
    const { threadId, action } = turn.request
    const branch = branches.get(threadId)
    const edited = action.type === 'fork' ? thread.turns[action.of - 1] : undefined
    if (branch) branch.last = turn
    else {
      const forkedFrom = edited?.request.threadId ?? null
      branches.set(threadId, { threadId, forkedFrom, first: turn, last: turn })
    }
  }
  return [...branches.values()]
}

/** The turns that lead to this one, oldest first, and the turn itself. */
export function pathTo(turn: TurnView | null): TurnView[] {
  const path: TurnView[] = []
  for (let step = turn; step; step = step.parent) path.push(step)
  return path.reverse()
}
