import { shareInProcess } from '../base/memory/shared.ts'

/** What has to happen before anything else is printed. */
interface Terminal {
  /** Prints what happened earlier and has not been shown yet. */
  catchUp?(): void
  erase?(): void
  /** A stream may still hold some of that text, so later text must go through the stream too. */
  hasWritten?: boolean
}

export const terminal = shareInProcess<Terminal>('terminal', () => ({}))
