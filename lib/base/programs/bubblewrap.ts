import type { Refusal } from '../errors/refusal.ts'
import { findProgram } from '../process/search-path.ts'
import { confinementUnavailable } from './confinement.ts'

export const INSTALL_BUBBLEWRAP =
  "Install it with: sudo apt-get install bubblewrap (or your distribution's package of that name)."

/** Remedies for bubblewrap's own errors. The first match is used. */
const REMEDIES: [RegExp, string][] = [
  [
    /mount proc/i,
    'This container hides parts of /proc. Start it with: --security-opt systempaths=unconfined.',
  ],
  [
    /namespace|uid.map|RTM_NEWADDR|make \/ slave|pivot_root/i,
    'Allow user namespaces. On Ubuntu 24.04: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. ' +
      'In a container: --security-opt seccomp=unconfined --security-opt apparmor=unconfined. ' +
      'Elsewhere: sudo sysctl user.max_user_namespaces=15000.',
  ],
  [/Unknown option/i, `Concorde needs bubblewrap 0.4.1 or later. ${INSTALL_BUBBLEWRAP}`],
]

/** The user id inside a worker's sandbox. Under user 0 a nested sandbox could not start. */
export const SANDBOX_USER = process.getuid?.() || 1000

/** The flags that isolate a sandbox. `concorde doctor` tries the very same ones. */
export function isolation({ network, user }: { network: boolean; user?: number }): string[] {
  return [
    ...['--unshare-all', '--unshare-user', ...(network ? ['--share-net'] : [])],
    ...(user === undefined ? [] : ['--uid', `${user}`, '--gid', `${user}`]),
    ...['--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--as-pid-1'],
  ]
}

/** The same for a sandbox inside one of ours, which confines an agent's shell. */
export function nestedIsolation(): string[] {
  return [
    ...['--unshare-user', '--unshare-net', '--unshare-pid', '--die-with-parent'],
    // Started by root, bubblewrap covers parts of /proc, and the kernel then refuses a nested one.
    // The old one shows the agent's process, but not its environment or files, to another user namespace.
    ...(process.getuid?.() === 0 ? [] : ['--proc', '/proc']),
  ]
}

export function requireBubblewrap(): string {
  const program = findProgram('bwrap')
  if (program) return program
  throw confinementUnavailable(
    'bwrap, the program of bubblewrap, is not on PATH',
    INSTALL_BUBBLEWRAP,
  )
}

/** The refusal for a sandbox that ended before its program could start. */
export function couldNotStart(complaint: string): Refusal {
  const remedy = REMEDIES.find(([pattern]) => pattern.test(complaint))?.[1]
  return confinementUnavailable(
    `bubblewrap could not build the sandbox: ${complaint}`,
    remedy ?? 'Fix what bubblewrap reports, then run the command again.',
  )
}
