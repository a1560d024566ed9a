import type { Row, TurnView } from '../../shared/timeline/view.ts'

/** The rows of a turn that pass a test. An update reads only the rows that are new. */
export class RowScanner {
  /** Replaced by a new array when the scan starts over. */
  rows: Row[] = []
  private read = 0
  private closed = false

  constructor(
    private readonly turn: TurnView,
    private readonly passes: (row: Row) => boolean,
  ) {}

  update(): Row[] {
    const { rows, close } = this.turn
    // Rules that run at the end of a turn can add findings to earlier rows, so scan again.
    if (close && !this.closed) {
      this.closed = true
      this.rows = []
      this.read = 0
    }
    for (; this.read < rows.length; this.read++) {
      const row = rows[this.read] as Row
      if (this.passes(row)) this.rows.push(row)
    }
    return this.rows
  }
}
