/** The format of the thread and run ids that the platform makes. `number` has 18 digits. */
export const ID_FORMATS = ['uuid', 'number'] as const
export type IdFormat = (typeof ID_FORMATS)[number]
