import { GitBranch, GitCommitVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import { branchesOf } from '../../shared/turn/branches.ts'
import { useWorkbench } from '../workbench/store.ts'
import { branchName } from './branch-name.ts'
import './BranchTree.css'

/** The branches of the open thread, each nested under its parent branch. */
export function BranchTree(): ReactNode {
  const store = useWorkbench()
  const branches = store.thread ? branchesOf(store.thread) : []
  if (branches.length < 2) return null
  const shown = store.openBranch

  function level(parent: string | null): ReactNode {
    const children = branches.filter(({ forkedFrom }) => forkedFrom === parent)
    if (children.length === 0) return null
    return (
      <ul className="branch-tree" aria-label={parent === null ? 'Branches' : undefined}>
        {children.map((branch) => (
          <li key={branch.threadId}>
            <button
              type="button"
              title={`threadId ${branch.first.request.threadId}`}
              aria-current={branch.threadId === shown}
              onClick={() => store.select({ turn: branch.last.number })}
            >
              {parent === null ? <GitCommitVertical aria-hidden /> : <GitBranch aria-hidden />}
              <span className="truncate">{branchName(branch)}</span>
            </button>
            {level(branch.threadId)}
          </li>
        ))}
      </ul>
    )
  }
  return level(null)
}
