/** Runs asynchronous tasks one at a time, in order. A task that fails does not stop the next. */
export class TaskQueue {
  /** Resolves when every task that is queued so far has ended. */
  drained: Promise<unknown> = Promise.resolve()

  run<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.drained.then(task)
    this.drained = result.catch(() => {})
    return result
  }
}
