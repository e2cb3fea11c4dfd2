import type { MergeForecast } from '#schemas/task-merged'
import { findMergeConflicts } from '../../base/git/merge.ts'
import { findBranchCommit } from '../../base/git/refs.ts'
import type { Project } from '../../base/project/project.ts'
import { findMergingTask, mergeIncomplete } from '../../kernel/primary/lock.ts'
import { requireUnendedTask } from '../tasks/record.ts'
import { readCurrentState } from '../tasks/state.ts'
import { inspectMerge } from './blockers.ts'
import { mergeConflict } from './commit.ts'

/** Reports what would block a merge now. It takes no lock, runs no check and changes nothing. */
export async function dryRunMerge(
  project: Project,
  name: string,
  checks: string[][],
): Promise<MergeForecast> {
  const task = requireUnendedTask(project, name)
  const { record } = task
  const { blockers, checked, branch, before, contained } = await inspectMerge(project, task)
  // Without a delivery, use the branch's head, so that conflicts show up early.
  const head = checked ?? (await findBranchCommit(project.root, record.branch))
  const conflicts =
    head && !contained ? await findMergeConflicts(project.gitFolder, before, head) : []
  const unfinished = findMergingTask(project)
  const refusals = [
    ...(unfinished ? [mergeIncomplete(unfinished)] : []),
    ...blockers,
    ...(conflicts.length > 0 ? [mergeConflict(project.root, record, branch, conflicts)] : []),
  ]
  const actor = 'Tasks (concorde task merge)'
  return {
    record: { ...record, state: await readCurrentState(project, task) },
    dry_run: {
      ready: refusals.length === 0,
      branch,
      before,
      checked: checked ?? null,
      contained,
      checks,
      conflicts,
      blockers: refusals.map((refusal) => refusal.toLink({ level: 'command', actor })),
    },
  }
}
