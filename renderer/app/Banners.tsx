import type { ReactNode } from 'react'
import { HealthBanner } from '../agents/HealthBanner.tsx'
import { ProcessBanner } from '../agents/ProcessBanner.tsx'
import { WrongProfileBanner } from '../agents/WrongProfileBanner.tsx'
import type { ConnectionStatus } from '../api/connection.ts'
import { ModelBanner } from '../model/ModelBanner.tsx'
import { Banner } from '../ui/Banner.tsx'
import { CodeText } from '../ui/CodeText.tsx'
import { type Cell, useCell } from './cell.ts'
import { useApp } from './context.ts'

export const CONNECTION_TROUBLE: Partial<
  Record<ConnectionStatus, { title: string; advice: string }>
> = {
  lost: {
    title: "Turnscope's server has gone.",
    advice:
      'All that was shown is on disk. This window keeps trying; if you start Turnscope again, open the address that it prints.',
  },
  refused: {
    title: "This address is not that of Turnscope's current launch.",
    advice: 'Open the address that Turnscope printed, whole: the part after # is its key.',
  },
}

export function Banners({ status }: { status: Cell<ConnectionStatus> }): ReactNode {
  const { state } = useApp()
  const trouble = CONNECTION_TROUBLE[useCell(status)]
  return (
    <div className="window-banners">
      {trouble ? (
        <Banner severity="error">
          <strong>{trouble.title}</strong> {trouble.advice}
        </Banner>
      ) : (
        <>
          {state.problems.map((problem) => (
            <Banner key={problem} severity="warning">
              <CodeText text={problem} />
            </Banner>
          ))}
          <WrongProfileBanner />
          <HealthBanner />
          <ProcessBanner />
          <ModelBanner />
        </>
      )}
    </div>
  )
}
