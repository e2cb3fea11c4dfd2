import type { MergeForecast } from '#schemas/task-merged'
import { findMergeConflicts } from '../../base/git/merge.ts'
import { findBranchCommit } from '../../base/git/refs.ts'
import type { Project } from '../../base/project/project.ts'
import { mergeIncomplete, mergingTask } from '../../kernel/primary/lock.ts'
import { requireUnendedTask } from '../tasks/record.ts'
import { readCurrentState } from '../tasks/state.ts'
import { inspectMerge } from './blockers.ts'
import { mergeConflict } from './commit.ts'

/** What a merge would meet now. It takes no lock, runs no check and writes nothing in the project. */
export async function dryRunMerge(
  project: Project,
  name: string,
  checks: string[][],
): Promise<MergeForecast> {
  const task = requireUnendedTask(project, name)
  const { record } = task
  const { blockers, checked, branch, before, contained } = await inspectMerge(project, task)
  // Conflicts are worth knowing of before the task is delivered, too.
  const head = checked ?? (await findBranchCommit(project.root, record.branch))
  const conflicts =
    head && !contained ? await findMergeConflicts(project.gitFolder, before, head) : []
  const unfinished = mergingTask(project)
  const refusals = [
    ...(unfinished ? [mergeIncomplete(unfinished)] : []),
    ...blockers,
    ...(conflicts.length > 0 ? [mergeConflict(record, branch, conflicts)] : []),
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
