import { eos } from '../../shared/contract/eos/profile.ts'
import type { ProfileId } from '../../shared/contract/profile.ts'
import { InputError } from '../../shared/input-error.ts'
import {
  AREA_TITLES,
  type Change,
  changesForEos,
  needsPorting,
  PORTING_AREAS,
} from '../../shared/porting/changes.ts'
import { plural } from '../../shared/text.ts'
import { turnJson } from '../../shared/turn/turn-json.ts'
import type { TurnView } from '../../shared/turn/view.ts'
import { findingLines, paint, print } from './output.ts'

interface PortingFlag {
  porting?: true
}

export function assertPortable({ porting }: PortingFlag, profiles: readonly ProfileId[]): void {
  if (porting && profiles.every((profile) => profile === eos.id)) {
    throw new InputError('--porting is for the turns of an AG-UI agent: add --profile ag-ui.')
  }
}

export function turnsJson(turns: readonly TurnView[], { porting }: PortingFlag): object[] {
  return turns.map((turn) => ({
    ...turnJson(turn),
    ...(porting &&
      needsPorting(turn) && {
        porting: changesForEos(turn).map(({ row: _row, ...change }) => change),
      }),
  }))
}

/** One list for all the turns, with each change where it first showed. */
export function printChanges(
  turns: readonly TurnView[],
  { porting }: PortingFlag,
  mask = (text: string): string => text,
): void {
  const changes = new Map<string, Change>()
  for (const change of porting ? turns.filter(needsPorting).flatMap(changesForEos) : []) {
    const key = `${change.id} ${change.area === 'stream' && change.message}`
    if (!changes.has(key)) changes.set(key, change)
  }
  if (changes.size === 0) return
  print('', paint('bold', `For EOS, ${plural(changes.size, 'change')}:`))
  for (const area of PORTING_AREAS) {
    const own = [...changes.values()].filter((change) => change.area === area)
    const lines = own.flatMap((change) =>
      findingLines({ ...change, rule: change.id, message: mask(change.message) }),
    )
    if (own.length > 0) print('', paint('dim', AREA_TITLES[area]), ...lines)
  }
}
