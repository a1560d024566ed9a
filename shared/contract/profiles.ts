import { eos } from './eos/profile.ts'
import type { Profile, ProfileId } from './profile.ts'

export const PROFILES: Record<ProfileId, Profile> = { eos }
