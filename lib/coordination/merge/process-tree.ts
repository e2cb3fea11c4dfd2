import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs'
import { constants } from 'node:os'

/**
 * Leaves a watcher in the program's process group, then becomes the program. Descriptor 3 ends when
 * we close it or die, however we die, and the watcher then kills the group.
 */
const WATCHED = '(read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-'

/** In the environment of all that a program starts, also of a daemon that leaves the group. */
const MARK = 'CONCORDE_CHECK_TREE'

export interface TreeLaunch {
  argv: string[]
  cwd: string
  /** The file that takes both stdout and stderr. */
  log: string
  stop: AbortSignal
}

/** Runs a program unconfined and gives its exit status. Nothing that it started outlives it. */
export async function runTree({ argv, cwd, log, stop }: TreeLaunch): Promise<number> {
  const mark = randomUUID()
  const output = openSync(log, 'a')
  const child = spawn('/bin/sh', ['-c', WATCHED, 'check', ...argv], {
    cwd,
    env: { ...process.env, [MARK]: mark },
    stdio: ['ignore', output, output, 'pipe'],
    detached: true,
  })
  const endGroup = () => child.pid && killIfAlive(-child.pid)
  stop.addEventListener('abort', endGroup)
  try {
    const [exitCode, signal] = await once(child, 'exit')
    return exitCode ?? 128 + constants.signals[signal as NodeJS.Signals]
  } finally {
    stop.removeEventListener('abort', endGroup)
    closeSync(output)
    endGroup()
    for (const pid of processesMarked(`${MARK}=${mark}`)) killIfAlive(pid)
  }
}

function processesMarked(variable: string): number[] {
  const isMarked = (pid: number) => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(variable)
    } catch {
      // It has ended, or is another user's.
      return false
    }
  }
  return readdirSync('/proc').map(Number).filter(Boolean).filter(isMarked)
}

function killIfAlive(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It has ended by itself.
  }
}
