import { Refusal } from '../../base/errors/refusal.ts'
import { partMissing } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'
import { callCommand } from '../../cli/call.ts'
import { hasPart } from '../../cli/load.ts'

/**
 * The codes with which `issues show` refuses a wrong id. Any other code means that Issues cannot be
 * read.
 */
const WRONG_ID_CODES = new Set(['unknown_issue', 'invalid_command', 'usage'])

/** A task can resolve only Issues that exist and are open. */
export async function requireOpenIssues({ primary }: Project, ids: string[]): Promise<void> {
  if (ids.length > 0 && !hasPart(primary, 'issues')) throw partMissing('issues', 'issues')
  for (const id of ids) {
    if ((await readIssueStatus(primary, id)) === 'open') continue
    throw new Refusal({
      code: 'invalid_issue',
      detail: `the Issue ${id} is already closed`,
      remedy: `Leave it out, or first run: concorde issues reopen ${id} --note TEXT --evidence REF`,
    })
  }
}

async function readIssueStatus(root: string, id: string): Promise<string> {
  try {
    const { issue } = await callCommand({ root }, 'issues show', { issue: id })
    return issue.status
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause
    const code = WRONG_ID_CODES.has(cause.code) ? 'invalid_issue' : 'issues_unavailable'
    throw new Refusal({ ...cause.fields, code })
  }
}
