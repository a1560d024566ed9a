/** Ends the turn with `RUN_ERROR`. */
export class TurnError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message)
  }
}
