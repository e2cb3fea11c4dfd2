import { type Command, command } from '../../cli/command.ts'
import type { Declaration, Parameters } from '../../cli/declaration.ts'
import { refusalReply } from '../../cli/errors.ts'

export const ACTOR = 'Tracing (concorde trace)'

export function traceCommand<const Declared extends Parameters>(
  declared: Omit<Declaration<Declared>, 'part' | 'refuse'>,
): Command {
  return command({ ...declared, part: 'kernel', refuse: (refusal) => refusalReply(refusal, ACTOR) })
}
