/** Runs a `--check` command, that is Concorde's own, or that the user has allowed outside the sandbox. */
import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { startProgram } from '../../base/process/run.ts'
import { type Launch, type ProgramEnd, watchLaunch } from '../sandbox/launch.ts'

/**
 * Starts a watcher in the program's process group, then becomes the program. The kernel closes
 * descriptor 3 even if Concorde is killed, and the watcher then kills the whole group.
 */
const WITH_WATCHER = '(read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-'

/** Every process that the program starts inherits this, so a daemon that left the group is found too. */
const MARK = 'CONCORDE_CHECK_TREE'

/** Like `runSandboxed`, but with no sandbox. Nothing that the program started outlives it. */
export async function runUnconfined(cwd: string, launch: Launch): Promise<ProgramEnd> {
  const { argv, streams } = launch
  const mark = randomUUID()
  try {
    const { child, result } = await startProgram(
      ['/bin/sh', '-c', WITH_WATCHER, 'check', ...argv],
      {
        cwd,
        env: { ...process.env, [MARK]: mark },
        stdio: [...streams.descriptors, 'pipe'],
        detached: true,
        shownAs: argv,
      },
    )
    const killGroup = () => child.pid && killIfAlive(-child.pid)
    child.once('exit', killGroup)
    using watch = watchLaunch(launch, killGroup)
    const { status } = await result
    return watch.cause ? { cause: watch.cause } : { cause: 'exit', exitCode: status }
  } finally {
    for (const pid of findMarkedProcesses(`${MARK}=${mark}`)) killIfAlive(pid)
    await streams.close()
  }
}

function findMarkedProcesses(variable: string): number[] {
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
