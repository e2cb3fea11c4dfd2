import { createContext, Script } from 'node:vm'

const LIMIT_MS = 1000
/** What each piece of work may take without drawing on the reserve. */
const ALLOWANCE_MS = 20
const RESERVE_MS = 4000

export class OutOfTime extends Error {}

/** Runs work that may never end, with a limit on each piece and on what all of them overrun. */
export class TimeBudget {
  readonly #context = createContext({})
  readonly #script = new Script('work()')
  #reserve = RESERVE_MS

  run<Value>(work: () => Value): Value {
    if (this.#reserve <= 0) throw new OutOfTime('slow contracts before this one used up the time')
    const start = performance.now()
    try {
      this.#context.work = work
      // The timeout also stops a regular expression in mid-match, which nothing else can.
      return this.#script.runInContext(this.#context, { timeout: LIMIT_MS })
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
      throw new OutOfTime(`it may take ${LIMIT_MS} ms, but took longer`)
    } finally {
      this.#reserve -= performance.now() - start - ALLOWANCE_MS
    }
  }
}
