/** A `subagentRunId`; undefined for the agent itself. */
export type Owner = string | undefined

/**
 * Something that a codec had to omit, translate or decide in order to read a frame. The rules
 * decide whether it is a fault.
 */
export type Irregularity =
  | { kind: 'unknown-field'; path: string }
  | { kind: 'unknown-value'; path: string; value: string }
  | { kind: 'retired-type'; successor: string }
  | { kind: 'retired-null'; path: string }
  | { kind: 'retired-binary-part' }
  /** A content or end frame for an item that chunks had opened. */
  | { kind: 'mixed-with-chunks'; id: string; endType: string }
  | { kind: 'ambiguous-chunk'; idField: string; candidates: number }
  | { kind: 'changed-chunk-field'; id: string; field: string; value: unknown; first: unknown }
  | { kind: 'other-owner'; what: string; id: string; sender: Owner; owner: Owner }
