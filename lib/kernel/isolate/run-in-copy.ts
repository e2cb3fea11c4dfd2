import type { HiddenNeeds } from '#schemas/check-report'
import type { Project } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import { type CheckExecution, executeCheck } from '../checks/execute.ts'
import { runSandboxed } from '../confinement/confinement.ts'
import { readOnly } from '../sandbox/mounts.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import type { CheckCopies, CheckCopy, ConfinedCommand } from './copies.ts'
import { findHiddenNeeds } from './needs/hidden-needs.ts'
import { checkSandbox } from './sandbox.ts'

const ARGUMENTS = '/run/concorde/arguments'

export interface CopySite {
  project: Project
  copies: CheckCopies
  stop: AbortSignal
}

export interface CopyExecution extends CheckExecution {
  /** What a command that did not pass seems to have looked for in vain. */
  needs?: HiddenNeeds
}

/** Runs a check, a Git hook or a `--check` command in its sandbox. `input` is its stdin. */
export async function runInCopy(
  check: ConfinedCommand,
  copy: CheckCopy,
  { project, copies, stop }: CopySite,
  logFile: string,
  input?: string,
): Promise<CopyExecution> {
  const { paths } = copy
  let sandbox: Sandbox | undefined
  const execution = await executeCheck({
    logFile,
    input,
    timeoutSeconds: check.timeout_seconds,
    signal: stop,
    paths,
    start(launch, scratch) {
      // bubblewrap takes at most 9,000 arguments, and {tests} can be more. So they go in by a file.
      const words = scratch.file(
        'argv',
        `set -- ${shellCommand(check.argv.map((word) => paths.toInside(word)))}\n`,
      )
      const mounts = [...copy.mounts, readOnly(words, ARGUMENTS)]
      sandbox = checkSandbox(project, check, copies.readOnlyPaths, scratch, { mounts, paths })
      const argv = ['/bin/sh', '-c', '. "$1"; exec "$@"', 'concorde', ARGUMENTS]
      return runSandboxed(sandbox, { ...launch, argv })
    },
  })
  if (execution.status === 'passed' || !sandbox) return execution
  const [hidden, runtime] = [await copy.listHidden(), copies.readOnlyPaths]
  const { network } = execution
  const needs = findHiddenNeeds(project, { check, logFile, sandbox, hidden, runtime, network })
  return { ...execution, needs }
}
