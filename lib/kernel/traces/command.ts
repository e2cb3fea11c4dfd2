import { HOOK_RUNNER } from '../../base/git/hook-stand-ins.ts'
import { type Command, command } from '../../cli/command.ts'
import type { Declaration, Parameters } from '../../cli/declaration.ts'
import { refusalReply } from '../../cli/errors.ts'
import { FORWARDER } from '../sandbox/network.ts'

export const ACTOR = 'Tracing (concorde trace)'

/** Every part that commits needs these. They are declared here, since the kernel has no other commands. */
const KERNEL_PROGRAMS = [HOOK_RUNNER, FORWARDER]

export function traceCommand<const Declared extends Parameters>(
  declared: Omit<Declaration<Declared>, 'part' | 'refuse'>,
): Command {
  return command({
    ...declared,
    part: 'kernel',
    programs: KERNEL_PROGRAMS,
    refuse: (refusal) => refusalReply(refusal, ACTOR),
  })
}
