/** Checks a merge commit in its private worktree: the project's own checks, and then the commands. */
import { join } from 'node:path'
import type { CheckResult } from '#schemas/check-report'
import type { Merging } from '#schemas/task'
import type { MergeFacts } from '#schemas/task-merged'
import { asRefusal, type Link, Refusal } from '../../base/errors/refusal.ts'
import { diffTrackedFiles } from '../../base/git/diff.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { callCommand } from '../../cli/call.ts'
import { hasPart } from '../../cli/load.ts'
import type { Trace } from '../../kernel/records/trace.ts'
import type { LockedTask } from '../closing/locks.ts'
import { deliveryCommand } from '../closing/require-delivery.ts'
import { remedyInWorktree } from '../tasks/missing-worktree.ts'
import { isValidation } from './check-list.ts'
import { changedByCheck, requireChecksPass } from './checks.ts'
import { areChecksOutside } from './command-sandbox.ts'
import { borrowFromPrimary } from './ignored-files.ts'
import { requireImportRules } from './import-rules.ts'

export interface Candidate {
  /** The private worktree, with `commit` checked out. */
  folder: string
  commit: string
  merging: Merging
  attempt: Trace
  signal: AbortSignal
}

export async function verifyMerge(
  locked: LockedTask,
  candidate: Candidate,
): Promise<Pick<MergeFacts, 'checks' | 'project_checks'>> {
  const { project, task } = locked
  const { folder, commit, merging, attempt, signal } = candidate
  const remedy = remedyInWorktree(
    task.record,
    `run: git merge ${merging.branch}. Fix the failure, then run: ${deliveryCommand(project.root)}`,
  )
  await requireImportRules({ ...merging, folder, commit, base: task.record.base_commit }, remedy)
  // These come first, since their sandbox could not follow the links that a command outside gets.
  const project_checks = await runProjectChecks(locked, candidate, remedy)
  if (!merging.checks.every(isValidation) && areChecksOutside(folder))
    await borrowFromPrimary(project, folder)
  const site = { attempt, cwd: folder, copyOf: task.record.worktree, signal }
  const { checks, changedInCopy } = await requireChecksPass(merging.checks, site, remedy)
  const onDisk = await diffTrackedFiles(folder, { commit, ignoreNewFilesInSubmodules: true })
  const changed = [...changedInCopy, ...onDisk.map(({ path }) => path)]
  if (changed.length === 0) return { checks, project_checks }
  const deliverAgain = `run that command, then deliver its changes with: ${deliveryCommand(project.root)}`
  throw changedByCheck(changed, remedyInWorktree(task.record, deliverAgain))
}

/** The checks that the merge's change can affect, in their sandbox. */
async function runProjectChecks(
  { project, task }: LockedTask,
  { folder, commit, merging, attempt, signal }: Candidate,
  remedy: string,
): Promise<CheckResult[]> {
  if (!hasPart(project.root, 'execution')) return []
  const refuse = (detail: string, cause: Link | Refusal, fix = remedy) =>
    new Refusal({ code: 'check_failed', reason: 'decision', detail, remedy: fix, causes: [cause] })
  const report = await callCommand({ root: folder, signal }, 'check', {
    // If the branch had the delivery already, the task's change is all that has come since its base.
    base: commit === merging.before ? task.record.base_commit : merging.before,
    readiness: true,
    'trace-at': join(attempt.folder, 'project-checks'),
    'copy-of': task.record.worktree,
  }).catch((error) => {
    if (signal.aborted) throw cancelled(signal)
    const cause = asRefusal(error)
    const isOfMachine = cause.fields.reason === 'environment'
    const detail = "the project's checks could not run on the merged code"
    throw refuse(detail, cause, isOfMachine ? cause.fields.remedy : remedy)
  })
  if (report.error) throw refuse(`on the merged code, ${report.error.detail}`, report.error)
  return report.checks
}
