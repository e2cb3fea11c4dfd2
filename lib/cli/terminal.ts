import { shareInProcess } from '../base/memory/shared.ts'

/** What has to happen before anything else is printed. */
interface Terminal {
  /** Prints what happened earlier and has not been shown yet. */
  catchUp?(): void
  erase?(): void
}

export const terminal = shareInProcess<Terminal>('terminal', () => ({}))
