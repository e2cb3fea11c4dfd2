import type { CommandOutcome, Note } from '#schemas/setup'
import { listUntrackedEntries } from '../../base/git/list-files.ts'
import { readChecksFiles } from '../../base/project/checks-files.ts'
import type { Project } from '../../base/project/project.ts'
import { listed } from '../../base/text/text.ts'
import { hasPart } from '../../cli/load.ts'
import { findFirstProblem } from '../install/required-programs.ts'
import { checkBubblewrap } from '../machine/programs.ts'
import { checkSandbox } from '../machine/sandbox.ts'
import { INSTALLED_PACKAGES } from './files.ts'

/** Why no check can run here, if that is so. */
export async function noteMissingSandbox(project: Project): Promise<Note | undefined> {
  if (!hasPart(project.root, 'execution')) {
    const fix = 'Add it with: concorde install --parts execution. Then run concorde setup again.'
    return { detail: 'No check was tried, since the part "execution" is not installed.', fix }
  }
  const fault =
    (await findFirstProblem(checkBubblewrap)) ??
    (await findFirstProblem(() => checkSandbox({ project })))
  if (!fault) return undefined
  const detail = `Checks and workers need a sandbox, so they cannot run here yet: ${fault.detail}`
  const again = fault.code === 'not_linux' ? '' : ' Then run concorde setup again.'
  return { detail, fix: fault.fix + again }
}

export function noteUntriedCommands(commands: CommandOutcome[]): Note[] {
  if (commands.length === 0) return []
  if (commands.some(({ check_id }) => check_id)) {
    const detail =
      'The new checks have not run. One that fails will stop every change that needs it.'
    return [{ detail, fix: 'Try them on Linux, or in CI, with: concorde check' }]
  }
  const detail = 'Setup ran none of the commands that it found, and so saved none as a check.'
  const fix = 'To save them anyway, for CI and your teammates, run: concorde setup --untried-checks'
  return [{ detail, fix }]
}

/** Without a check, a change that breaks the project is merged like any other. */
export function noteMissingChecks(root: string, commands: CommandOutcome[]): Note[] {
  if (readChecksFiles(root, undefined).some(({ checks }) => checks.length > 0)) return []
  const detail = `${commands.length > 0 ? 'No command passed' : 'No test command was found'}, so no check will stop a change that breaks the project.`
  return [{ detail, fix: 'To declare a check by hand, see: concorde help check' }]
}

/** Git would list all their files as changes, and a merge needs a clean checkout. */
export async function noteUnignoredPackages(root: string): Promise<Note[]> {
  const found = await listUntrackedEntries(root, INSTALLED_PACKAGES)
  if (found.length === 0) return []
  const detail = `Git does not ignore the installed packages in ${listed(found)}`
  return [{ detail, fix: 'Add a line for each folder to .gitignore before you commit.' }]
}
