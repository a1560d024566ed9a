import type { ProfileId } from '../contract/profile-id.ts'
import { agUi } from './ag-ui/profile.ts'
import { eos } from './eos/profile.ts'
import type { Profile } from './profile.ts'

export const PROFILES: Record<ProfileId, Profile> = { eos, 'ag-ui': agUi }
