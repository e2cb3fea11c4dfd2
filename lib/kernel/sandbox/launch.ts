import type { NetworkReport } from '../network/connections.ts'
import type { Streams } from './pipes.ts'

/** A program to run, and when to stop it. */
export interface Launch {
  /** The confinement rewrites the paths in it, and in the sandbox's `env` and `cwd`. */
  argv: string[]
  streams: Streams
  timeoutSeconds?: number
  /** Ends the program and all that it started. */
  stop: AbortSignal
  /** Sends the program SIGINT, as Ctrl-C does. */
  interrupt?: AbortSignal
  /** Called when the sandbox first tries a host that its list lacks. */
  onRefusedHost?(host: string): void
}

type Interruption = 'timeout' | 'stopped'

export type ProgramEnd = ({ cause: 'exit'; exitCode: number } | { cause: Interruption }) & {
  /** Only for a sandbox with a list of hosts. */
  network?: NetworkReport
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1

/** Calls `kill` when the time is up or `stop` aborts. `cause` then says which came first. */
export function watchLaunch({ timeoutSeconds, stop }: Launch, kill: () => void) {
  const interrupt = (cause: Interruption) => {
    watch.cause ??= cause
    kill()
  }
  const onStop = () => interrupt('stopped')
  const timer =
    timeoutSeconds === undefined
      ? undefined
      : setTimeout(interrupt, Math.min(timeoutSeconds * 1000, LONGEST_TIMER), 'timeout')
  const watch = {
    cause: undefined as Interruption | undefined,
    [Symbol.dispose]() {
      stop.removeEventListener('abort', onStop)
      clearTimeout(timer)
    },
  }
  stop.addEventListener('abort', onStop)
  if (stop.aborted) onStop()
  return watch
}
