/** What the user's Git hooks and `--check` commands get beyond a check's sandbox. */

import settingsShape, { type CommandAccess, type SandboxSettings } from '#schemas/sandbox-settings'
import { PATH_REMEDY, pathProblem, withoutDotSlash, withoutSlash } from '../files/paths.ts'
import { readSettingsFile } from '../files/stored.ts'
import { variablesAsText } from './checks-files.ts'
import { SANDBOX_FILE } from './file-names.ts'
import type { Project } from './project.ts'

export type Outsider = NonNullable<SandboxSettings['outside']>[number]

const USUAL_ACCESS: Required<CommandAccess> = {
  read: [],
  pass_env: [],
  env: {},
  scratch: [],
  network: false,
  timeout_seconds: 1800,
}

export function readOutsiders(project: Project): Outsider[] {
  return readSettings(project)?.value.outside ?? []
}

export function readCommandAccess(project: Project, key: 'hooks' | 'check') {
  const file = readSettings(project)
  const access = { ...USUAL_ACCESS, ...file?.value[key] }
  const scratch = access.scratch.map(withoutDotSlash).map(withoutSlash)
  for (const [index, path] of scratch.entries()) {
    const problem = pathProblem(path)
    if (!file || !problem) continue
    const detail = `the path "${path}" ${problem}`
    throw file.refusal('invalid_config', [key, 'scratch', index], detail, PATH_REMEDY)
  }
  return { ...access, scratch, env: variablesAsText(access.env) }
}

/** The end of a sentence that tells the user how to run `name` with no sandbox. */
export function describeOutsideSetting(project: Project, name: Outsider): string {
  const list = JSON.stringify([...readOutsiders(project), name]).replaceAll(',', ', ')
  return `set "outside": ${list} in ${project.primary}/${SANDBOX_FILE}`
}

/** Only the primary checkout's file counts, so that no task can widen its own sandbox. */
function readSettings({ primary }: Project) {
  return readSettingsFile(primary, SANDBOX_FILE, settingsShape, 'invalid_config')
}
