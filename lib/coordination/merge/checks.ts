/** The commands that a merge, or a delivery without the method part, has to pass. */

import { join } from 'node:path'
import type { CommandCheck } from '#schemas/task-merged'
import { Refusal } from '../../base/errors/refusal.ts'
import { DISPATCHER, installedFile } from '../../base/installation/installation.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { findNode } from '../../base/process/search-path.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import { requireProject } from '../../base/project/project.ts'
import { readCommandAccess } from '../../base/project/sandbox-settings.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { reportActivity } from '../../kernel/activity/record.ts'
import { executeCheck } from '../../kernel/checks/execute.ts'
import { checkFailure } from '../../kernel/checks/failure.ts'
import { recordCheck } from '../../kernel/checks/record.ts'
import { runUnconfined } from '../../kernel/checks/unconfined.ts'
import { describeSandboxRemedy } from '../../kernel/isolate/user-commands.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { type CommandSandbox, isConcorde, openCommandSandbox } from './command-sandbox.ts'

export interface CheckSite {
  /** The merge or the delivery that the checks belong to. */
  attempt: Trace
  cwd: string
  /** The worktree whose ignored files were copied to `cwd`. */
  copyOf?: string
  signal: AbortSignal
}

/** Runs the checks in order. The first that does not pass refuses, with `remedy`. */
export async function requireChecksPass(commands: string[][], site: CheckSite, remedy: string) {
  const checks: CommandCheck[] = []
  using sandbox = await openCommandSandbox(site.cwd, commands, site)
  for (const argv of commands) {
    if (site.signal.aborted) break
    const { result, error } = await runCheck(argv, checks.length + 1, site, sandbox)
    checks.push(result)
    site.attempt.note({ checks })
    if (!error || site.signal.aborted) continue
    throw new Refusal({
      code: 'check_failed',
      reason: 'decision',
      detail: `the check ${shellCommand(argv)} did not pass`,
      evidence: error.evidence,
      remedy,
      causes: [error],
    })
  }
  if (site.signal.aborted) throw cancelled(site.signal)
  return { checks, changedInCopy: (await sandbox?.listChanged()) ?? [] }
}

export function changedByCheck(paths: string[], remedy: string): Refusal {
  return new Refusal({
    code: 'check_failed',
    reason: 'decision',
    explanation: 'the checks did not pass on the files that would be committed',
    detail: `a --check command changed tracked files: ${listed(paths)}`,
    remedy,
  })
}

export function checksFolder(attempt: string): string {
  return join(attempt, 'checks')
}

function runCheck(argv: string[], number: number, site: CheckSite, sandbox?: CommandSandbox) {
  const { attempt, cwd, signal } = site
  const project = requireProject(cwd)
  const { timeout_seconds: timeoutSeconds } = readCommandAccess(project, 'check')
  const confined = isConcorde(argv) ? undefined : sandbox
  const command = shellCommand(argv)
  const trace = Trace.start(join(checksFolder(attempt.folder), `${number}`), {
    id: `${attempt.node.id}-check-${number}`,
    kind: `${attempt.node.kind}-check`,
    metadata: { check: command },
  })
  reportActivity('check', `check ${number}: ${command}`)
  return recordCheck(trace, command, async (logFile) => {
    const execution = await (confined?.run(argv, logFile) ??
      executeCheck({
        logFile,
        timeoutSeconds,
        signal,
        start: (launch) => runUnconfined(cwd, { ...launch, argv: resolveProgram(argv) }),
      }))
    const { status, exit_code, seconds } = execution
    const result: CommandCheck = {
      argv,
      exit_code,
      seconds,
      ...(confined && { confinement: chosenConfinement().name }),
    }
    if (status === 'passed') return { result }
    const remedy = [
      `Fix what the log reports: ${logFile}`,
      ...(confined ? [describeSandboxRemedy(project, '--check', execution)] : []),
    ].join('\n')
    return { result, failure: checkFailure(execution, { argv, timeoutSeconds, remedy }) }
  })
}

/** A check that starts with `concorde` gets this installation, since PATH may have another or none. */
function resolveProgram(argv: string[]): string[] {
  if (!isConcorde(argv)) return argv
  return [findNode(), installedFile(DISPATCHER), ...argv.slice(1)]
}
