import type { Envelope, Finding, Status } from '#schemas/envelope'
import type { ErrorCode } from '../base/errors/codes.ts'
import { toErrorRecord } from '../base/errors/error-record.ts'
import { refusalText } from '../base/errors/text.ts'
import { type Command, command } from '../cli/command.ts'
import type { Context } from '../cli/context.ts'
import type { Declaration, Input, Parameters, Reply } from '../cli/declaration.ts'
import { errorMessages } from '../cli/errors.ts'

/** What a Spec tool returns. Every tool prints it inside the same envelope. */
export interface Answer extends Pick<Reply, 'text' | 'message'> {
  result: object
  status?: Status
  target?: string
  artifacts?: string[]
  findings?: Finding[]
}

interface SpecTool<Declared extends Parameters>
  extends Omit<Declaration<Declared>, 'part' | 'run' | 'refuse'> {
  run(input: Input<Declared>, context: Context): Promise<Answer>
}

const EXIT_STATUS: Record<Status, number> = {
  success: 0,
  proposal: 0,
  unchanged: 0,
  invalid: 1,
  conflict: 2,
  failed: 3,
}

/** Error codes for a valid request that conflicts with the project's current state. */
const CONFLICTS = new Set<ErrorCode>(['already_initialized', 'stale_proposal'])

export const AT_PARAMETER = {
  type: 'string',
  value: 'REV',
  help: 'Read the Specs and files as this commit has them, not from the worktree.',
} as const

export function specCommand<const Declared extends Parameters>(tool: SpecTool<Declared>): Command {
  return command({
    ...tool,
    part: 'spec',
    async run(input, context) {
      const { text, message, ...answer } = await tool.run(input, context)
      return { ...enveloped(tool.name, answer), text, message }
    },
    refuse(refusal) {
      const status = CONFLICTS.has(refusal.code) ? 'conflict' : 'failed'
      const message = `concorde ${tool.name}: ${refusalText(refusal)}`
      const { shortMessage } = errorMessages([
        refusal.toLink({ level: 'command', actor: tool.name }),
      ])
      const error = toErrorRecord(refusal)
      return { ...enveloped(tool.name, { status, error }), message, shortMessage }
    },
  })
}

function enveloped(tool: string, fields: Partial<Omit<Envelope, 'result'> & Answer>): Reply {
  const { target = '.', status = 'success', artifacts = [], findings = [] } = fields
  const { result = null, error = null } = fields
  const output = { schema_version: 3, tool, target, status, artifacts, findings, result, error }
  return { output, exitCode: EXIT_STATUS[status] }
}
