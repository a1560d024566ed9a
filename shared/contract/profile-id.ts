export const PROFILE_IDS = ['eos', 'ag-ui'] as const
export type ProfileId = (typeof PROFILE_IDS)[number]
