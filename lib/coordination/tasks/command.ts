import { type Command, command } from '../../cli/command.ts'
import type { Declaration, Parameters } from '../../cli/declaration.ts'
import { refusalReply } from '../../cli/errors.ts'

export const TASK_PARAMETER = {
  type: 'string',
  position: 'argument',
  required: true,
  help: "The task's name.",
} as const

export function taskCommand<const Declared extends Parameters>(
  declared: Omit<Declaration<Declared>, 'part' | 'refuse'>,
): Command {
  const actor = `Tasks (concorde ${declared.name})`
  return command({
    ...declared,
    part: 'coordination',
    refuse: (refusal) => refusalReply(refusal, actor),
  })
}
