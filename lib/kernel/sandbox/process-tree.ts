/** Runs a program outside any namespace, and ends the processes that it leaves. */
import { addAbortListener, once } from 'node:events'
import { chmodSync } from 'node:fs'
import { mayAccess, readIfPresent } from '../../base/files/files.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { installedFile, REAPERS } from '../../base/installation/installation.ts'
import { statusOfSignal } from '../../base/process/exit.ts'
import { spawnProgram } from '../../base/process/spawn.ts'
import { type Launch, type ProgramEnd, watchLaunch } from './launch.ts'

/** The shell finds the program on PATH, and says so if it is missing. */
export const THROUGH_SHELL = ['/bin/sh', '-c', 'exec "$@"', 'concorde']

/**
 * Where there is no reaper: starts a watcher in the program's process group, then becomes the program.
 * The kernel closes descriptor 3 even if Concorde is killed, and the watcher then kills the group.
 */
const WITH_WATCHER = ['/bin/sh', '-c', '(read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-', 'concorde']

/** It does not close the launch's streams. */
export async function runProcessTree(
  launch: Launch,
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
): Promise<ProgramEnd> {
  using scratch = new Scratch()
  const reaper = writeReaper(scratch)
  const [program = '', ...args] = reaper ? [reaper, ...THROUGH_SHELL] : WITH_WATCHER
  const child = spawnProgram(program, [...args, ...launch.argv], {
    cwd,
    env,
    stdio: [...launch.streams.descriptors, reaper ? 'ignore' : 'pipe'],
    // Ctrl-C reaches only us, so that a cancelled program is never taken for one that ended.
    detached: true,
  })
  const send = (signal: NodeJS.Signals) => {
    try {
      if (child.pid) process.kill(-child.pid, signal)
    } catch {
      // It has ended by itself.
    }
  }
  using watch = watchLaunch(launch, () => send(reaper ? 'SIGTERM' : 'SIGKILL'))
  using _interruption = launch.interrupt && addAbortListener(launch.interrupt, () => send('SIGINT'))
  const [exitCode, signal] = await once(child, 'exit')
  if (!reaper) send('SIGKILL')
  child.stdio[3]?.destroy()
  if (watch.cause) return { cause: watch.cause }
  return { cause: 'exit', exitCode: exitCode ?? statusOfSignal(signal) }
}

/** Gives the path of share/reaper's program, if there is one for this system. An installation keeps no file modes. */
export function writeReaper(scratch: Scratch): string | undefined {
  const program =
    process.platform === 'linux' && readIfPresent(installedFile(REAPERS, process.arch))
  if (!program) return undefined
  const file = scratch.file('reaper', program)
  chmodSync(file, 0o755)
  return mayAccess(file, 'run') ? file : undefined
}
