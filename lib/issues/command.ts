import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ErrorCode } from '../base/errors/codes.ts'
import { Refusal } from '../base/errors/refusal.ts'
import { type Command, command } from '../cli/command.ts'
import type { Declaration, Parameters } from '../cli/declaration.ts'
import { refusalReply, USAGE_STATUS } from '../cli/errors.ts'

export const ISSUE_PARAMETER = {
  type: 'string',
  position: 'argument',
  value: 'ID',
  completes: 'issues',
  required: true,
  help: "The Issue's id.",
} as const

/** The Issue commands report these common errors under their own documented codes. */
const OWN_CODES: Partial<Record<ErrorCode, ErrorCode>> = {
  invalid_command: 'usage',
  not_a_repository: 'not_a_project',
  system_error: 'io_error',
}

const USAGE_CODES = new Set<ErrorCode>(['usage', 'not_a_project', 'unreadable_file'])

export function issuesCommand<const Declared extends Parameters>(
  declared: Omit<Declaration<Declared>, 'part' | 'refuse'>,
): Command {
  return command({
    ...declared,
    part: 'issues',
    run(input, context) {
      requireConcorde(context.project.primary)
      return declared.run(input, context)
    },
    refuse({ fields }) {
      const code = OWN_CODES[fields.code] ?? fields.code
      const exitCode = USAGE_CODES.has(code) ? USAGE_STATUS : 1
      return refusalReply(new Refusal({ ...fields, code }), 'Issues (concorde issues)', exitCode)
    },
  })
}

function requireConcorde(primary: string): void {
  if (existsSync(join(primary, '.concorde'))) return
  throw new Refusal({
    code: 'not_a_project',
    detail: `${primary} has no .concorde/, so it has no Issues`,
    remedy: 'Name your project with --root DIR, or set this one up with: concorde install',
  })
}
