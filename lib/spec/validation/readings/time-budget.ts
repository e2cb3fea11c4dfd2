import { createContext, Script } from 'node:vm'

const LIMIT_MS = 1000
/** How long each piece of work may take before it uses the shared reserve. */
const ALLOWANCE_MS = 20
const RESERVE_MS = 4000

export class OutOfTime extends Error {}

/** Runs work that may never end, with a time limit on each piece and on their total overrun. */
export class TimeBudget {
  readonly #context = createContext({})
  readonly #script = new Script('work()')
  #reserve = RESERVE_MS

  run<Value>(work: () => Value): Value {
    if (this.#reserve <= 0) throw new OutOfTime('slow contracts before this one used up the time')
    // Timed from within, since on a busy machine the watchdog is slower to start than the work.
    this.#context.work = () => {
      const start = performance.now()
      try {
        return work()
      } finally {
        this.#reserve -= performance.now() - start - ALLOWANCE_MS
      }
    }
    try {
      // The timeout also stops a regular expression in mid-match, which nothing else can.
      return this.#script.runInContext(this.#context, { timeout: LIMIT_MS })
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
      // Work that is stopped runs no `finally`.
      this.#reserve -= LIMIT_MS
      throw new OutOfTime(`it may take ${LIMIT_MS} ms, but took longer`)
    }
  }
}
