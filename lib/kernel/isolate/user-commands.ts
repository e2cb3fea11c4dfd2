/** The user's Git hooks and `--check` commands, which get a check's sandbox without being in a checks file. */
import { SANDBOX_FILE } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import {
  describeOutsideSetting,
  type Outsider,
  readCommandAccess,
} from '../../base/project/sandbox-settings.ts'
import { addSecrets } from '../../base/secrets/known.ts'
import { readGivenSecrets } from '../../base/secrets/sources.ts'
import type { ConfinedCommand } from './copies.ts'
import { describeNeeds } from './needs/describe.ts'
import type { CopyExecution } from './run-in-copy.ts'

/** What `name` gets, as the user has set it. Its secrets are redacted from now on. */
export function readUserCommand(project: Project, name: Outsider): ConfinedCommand {
  const access = readCommandAccess(project, keyOf(name))
  addSecrets(readGivenSecrets(project.primary, access))
  return { ...access, argv: [], inputs: [] }
}

/** Says how to give `name` more, in case it failed because of its sandbox. */
export function describeSandboxRemedy(
  project: Project,
  name: Outsider,
  { needs, status }: Partial<CopyExecution> = {},
): string {
  const subject = name === '--check' ? 'command' : `${name} hook`
  const place = `"${keyOf(name)}" in ${project.primary}/${SANDBOX_FILE}`
  if (status === 'timeout') return `Find what hangs, or raise "timeout_seconds" of ${place}.`
  if (needs)
    return describeNeeds(readCommandAccess(project, keyOf(name)), needs, { subject, place })
  return `The ${subject} gets the sandbox of a check, since it may run a worker's code. If it can work only with all your rights, ${describeOutsideSetting(project, name)}`
}

function keyOf(name: Outsider) {
  return name === '--check' ? 'check' : 'hooks'
}
