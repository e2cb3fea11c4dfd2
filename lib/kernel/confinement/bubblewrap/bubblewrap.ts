import { addAbortListener, once } from 'node:events'
import { closeSync, openSync } from 'node:fs'
import type { Socket } from 'node:net'
import { statIfPresent } from '../../../base/files/files.ts'
import type { Environment } from '../../../base/process/environment.ts'
import { type ChildProcess, spawnProgram } from '../../../base/process/spawn.ts'
import { couldNotStart, isolation, requireBubblewrap } from '../../../base/programs/bubblewrap.ts'
import { type Launch, type ProgramEnd, watchLaunch } from '../../sandbox/launch.ts'
import type { Confinement, Sandbox } from '../../sandbox/sandbox.ts'
import { mountArguments } from './arguments.ts'
import { replaceInheritedDescriptors } from './descriptors.ts'

export const bubblewrap: Confinement = { require: () => void requireBubblewrap(), run }

/**
 * Swaps descriptors 2 and 4, then becomes bubblewrap. Node makes only a child's first three
 * descriptors blocking, and on any other a program's writes to a full pipe would fail.
 */
const SWAP_STDERR = 'exec "$@" 7>&2 2>&4 4>&7 7>&-'

/**
 * The sandbox's process 1. It reports on descriptor 3 that the sandbox is set up, and gives the
 * program descriptor 4 as its stderr, apart from bubblewrap's. When it ends the kernel kills all
 * that is left in the sandbox, and only then does bubblewrap exit. So it outlasts a SIGINT.
 */
const FIRST_PROCESS = 'trap : INT; echo started >&3; (exec "$@" 2>&4 3>&- 4>&-); exit $?'

/** An editor or a build may go on creating and deleting files while bubblewrap mounts them. */
const MOST_STARTS = 20

async function run(sandbox: Sandbox, launch: Launch): Promise<ProgramEnd> {
  if (!Array.isArray(sandbox.network)) return runUntilStarted(sandbox, launch, '')
  const { openGateway } = await import('./gateway.ts')
  using gateway = await openGateway(sandbox, sandbox.network, launch.onRefusedHost)
  const end = await runUntilStarted(gateway.sandbox, launch, gateway.prelude)
  return { ...end, network: gateway.report() }
}

/** `prelude` is shell code that the sandbox's process 1 runs first. */
async function runUntilStarted(
  sandbox: Sandbox,
  launch: Launch,
  prelude: string,
): Promise<ProgramEnd> {
  const argv = ['/bin/sh', '-c', prelude + FIRST_PROCESS, 'concorde', ...launch.argv]
  let { mounts } = sandbox
  for (let start = 1; !launch.stop.aborted; start++) {
    const end = await runBubblewrap({ ...sandbox, mounts }, { ...launch, argv })
    if (typeof end !== 'string') return end
    const mayBeGone = mounts.some(({ at, mayVanish }) => mayVanish && end.includes(at))
    if (!mayBeGone || start === MOST_STARTS) throw couldNotStart(end)
    mounts = sandbox.mounts.filter(({ at, mayVanish }) => !mayVanish || statIfPresent(at))
  }
  return { cause: 'stopped' }
}

/** Returns bubblewrap's complaint if the program never started. */
async function runBubblewrap(sandbox: Sandbox, launch: Launch): Promise<ProgramEnd | string> {
  const child = startBubblewrap(sandbox, launch)
  const [, , , started, errors, info, settings] = child.stdio as unknown as Pipes
  // If bubblewrap exits before it has read these, its stderr says why.
  settings.on('error', () => {}).end(environmentArguments(sandbox.env))
  const firstProcess = readFirstProcessId(info)

  using watch = watchLaunch(launch, () => {
    void firstProcess.then((pid) => process.kill(pid, 'SIGKILL')).catch(() => {})
  })
  using _interruption =
    launch.interrupt &&
    addAbortListener(launch.interrupt, () => {
      // Process 1 leads the program's process group.
      void firstProcess.then((pid) => process.kill(-pid, 'SIGINT')).catch(() => {})
    })
  const [[exitCode], startMarks, errorOutput] = await Promise.all([
    once(child, 'exit'),
    started.toArray(),
    errors.toArray(),
  ])
  if (watch.cause || exitCode === null) return { cause: watch.cause ?? 'stopped' }
  if (startMarks.length > 0) return { cause: 'exit', exitCode }
  return errorOutput.join('').trim() || `exit status ${exitCode}`
}

type Pipes = [null, null, null, started: Socket, errors: Socket, info: Socket, settings: Socket]

function startBubblewrap(sandbox: Sandbox, { argv, streams }: Launch): ChildProcess {
  const command = [requireBubblewrap(), ...bubblewrapArguments(sandbox, argv)]
  const nothing = openSync('/dev/null', 'r')
  try {
    return spawnProgram('/bin/sh', ['-c', SWAP_STDERR, 'concorde', ...command], {
      stdio: replaceInheritedDescriptors(
        [...streams.descriptors, 'pipe', 'pipe', 'pipe', 'pipe'] as const,
        nothing,
      ),
      // The sandbox inherits this, so it has only what descriptor 6 sets.
      env: {},
      // Ctrl-C reaches only us, so that a cancelled program is never taken for one that ended.
      detached: true,
    })
  } finally {
    closeSync(nothing)
  }
}

function bubblewrapArguments({ mounts, cwd, network, user }: Sandbox, argv: string[]): string[] {
  return [
    ...isolation({ network: network === true, user }),
    ...['--info-fd', '5', '--args', '6'],
    ...mountArguments([{ kind: 'proc', at: '/proc' }, { kind: 'dev', at: '/dev' }, ...mounts]),
    ...['--chdir', cwd, '--', ...argv],
  ]
}

/**
 * For descriptor 6. On the command line others could read a key, and in bubblewrap's own environment
 * a variable such as LD_LIBRARY_PATH would act before there is a boundary.
 */
function environmentArguments(env: Environment): string {
  const words = Object.entries(env).flatMap((pair) => ['--setenv', ...pair])
  return words.map((word) => `${word}\0`).join('')
}

/** The host's id for the sandbox's process 1. bubblewrap reports it as soon as that process exists. */
function readFirstProcessId(info: Socket): Promise<number> {
  return new Promise((resolve) => {
    let text = ''
    info.on('data', (chunk) => {
      text += chunk
      const pid = /"child-pid": (\d+)\D/.exec(text)?.[1]
      if (pid) resolve(Number(pid))
    })
  })
}
