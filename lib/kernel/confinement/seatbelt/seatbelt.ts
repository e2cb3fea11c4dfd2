/** macOS's own sandbox around the private copy. It has not run on a Mac, so it proves itself on each. */
import { shareInProcess } from '../../../base/memory/shared.ts'
import { findProgram } from '../../../base/process/search-path.ts'
import { CONFINEMENT_VARIABLE, confinementUnavailable } from '../../../base/programs/confinement.ts'
import type { Confinement } from '../../sandbox/sandbox.ts'
import { findProbeFaults } from './probe.ts'
import { runInSeatbelt } from './run.ts'

export const seatbelt: Confinement = {
  // Once in each command. A file that recorded a pass could come from a project, or outlast an upgrade.
  require: () => shareInProcess('seatbelt-probe', requireProbePasses),
  run: (sandbox, launch) => runInSeatbelt(requireProgram(), sandbox, launch),
}

async function requireProbePasses(): Promise<void> {
  requireProgram()
  const faults = await findProbeFaults(seatbelt.run)
  if (faults.length === 0) return
  throw confinementUnavailable(
    `Seatbelt failed its probe: ${faults.join('; ')}`,
    "Seatbelt cannot start inside another sandbox, such as that of an agent's shell. Run the command from your own terminal, or in a Linux VM.",
  )
}

function requireProgram(): string {
  const program = findProgram(
    process.platform === 'darwin' ? '/usr/bin/sandbox-exec' : 'sandbox-exec',
  )
  if (program) return program
  throw confinementUnavailable(
    'sandbox-exec, the program of Seatbelt, was not found',
    `Only macOS has it. On Linux, unset ${CONFINEMENT_VARIABLE}.`,
  )
}
