import { Refusal } from '../../base/errors.ts'
import { findProgram } from '../../base/programs.ts'

const INSTALL =
  "Install it with: sudo apt-get install bubblewrap (or your distribution's package of that name)."

/** What to do about bubblewrap's own complaints, first match first. */
const REMEDIES: [RegExp, string][] = [
  [
    /mount proc/i,
    'This container hides parts of /proc. Start it with: --security-opt systempaths=unconfined',
  ],
  [
    /namespace|uid.map|RTM_NEWADDR|make \/ slave|pivot_root/i,
    'Allow user namespaces. On Ubuntu 24.04: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. ' +
      'In a container: --security-opt seccomp=unconfined --security-opt apparmor=unconfined. ' +
      'Elsewhere: sudo sysctl user.max_user_namespaces=15000',
  ],
  [/Unknown option/i, `Concorde needs bubblewrap 0.6 or later. ${INSTALL}`],
]

export const SANDBOX_UNAVAILABLE = 'sandbox_unavailable'

export function requireBubblewrap(): string {
  const program = findProgram('bwrap')
  if (program) return program
  throw unavailable('bwrap, the program of bubblewrap, is not on PATH', INSTALL)
}

/** The refusal for a sandbox that ended before its program could start. */
export function couldNotStart(complaint: string): Refusal {
  const remedy = REMEDIES.find(([pattern]) => pattern.test(complaint))?.[1]
  return unavailable(
    `bubblewrap could not build the sandbox: ${complaint}`,
    remedy ?? 'Put right what bubblewrap reports, then run the command again.',
  )
}

function unavailable(detail: string, remedy: string): Refusal {
  const explanation = 'Concorde never runs a program without its boundary'
  return new Refusal({
    code: SANDBOX_UNAVAILABLE,
    reason: 'environment',
    explanation,
    detail,
    remedy,
  })
}
