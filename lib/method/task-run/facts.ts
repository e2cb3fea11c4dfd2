/** Reads where a task stands. It is read again after each step, so a kill or a hand edit cannot outdate it. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Acceptance } from '#schemas/acceptances'
import type { TaskRecord } from '#schemas/task'
import type { TaskRunOptions } from '#schemas/task-run-options'
import type { TaskShown } from '#schemas/task-shown'
import { sum } from '../../base/collections.ts'
import { isWithin } from '../../base/files/paths.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { findLastSharedCommit, isMergedInto } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { callCommand } from '../../cli/call.ts'
import { readLimits } from '../../harness/models/settings.ts'
import { listPathsChangedSince } from '../../kernel/delivery/content.ts'
import { rethrowAs } from '../../kernel/delivery/failure.ts'
import { writeWorktreeTree } from '../../kernel/delivery/snapshot.ts'
import { findTargetHead } from '../../kernel/primary/target.ts'
import { readProposal } from '../../kernel/traces/proposal.ts'
import { readOptions } from './options.ts'
import { findLastTurn, WRITING_RUNS } from './run-queries.ts'
import { type PastRun, readPastRuns } from './runs.ts'

export interface TaskFacts {
  record: TaskRecord
  options: TaskRunOptions
  runs: PastRun[]
  accepted: Acceptance[]
  /** True until a closed task has moved to the history. */
  isCurrent: boolean
  limits: { rounds: number; resumes: number; budgetUsd: number | null }
  used: { rounds: number; costUsd: number }
  /** Absent if the task has no worktree. */
  content?: Content
}

export interface Content {
  /** The Git tree of the worktree's files. */
  tree: string
  /** The commit at which the task's own change begins, and the paths that differ from it. */
  base: string
  changed: string[]
  hasUnfinishedMerge: boolean
  /** The task has no commit or change of its own, and its branch has moved on. */
  isBehind: boolean
  /** The Modules that the task gained after its last worker, and in which nothing has changed. */
  untouchedModules: string[]
}

export async function readFacts(project: Project, name: string): Promise<TaskFacts> {
  const shown = await callCommand(project, 'task show', { task: name })
  const { record, folder, accepted = [] } = shown
  const options = readOptions(folder)
  const runs = readPastRuns(project, join(folder, 'workspace'))
  const hasWorktree = !record.closed && existsSync(join(findTop(record.worktree), '.git'))
  return {
    record,
    options,
    runs,
    accepted,
    isCurrent: isWithin(folder, statePath(project, 'tasks')),
    limits: chooseLimits(hasWorktree ? record.worktree : project.primary, options),
    used: {
      rounds: sum(runs.map((run) => (WRITING_RUNS.includes(run.name) ? run.rounds.length : 0))),
      costUsd:
        sum(runs.map(({ costUsd }) => costUsd)) +
        (readProposal(project, folder)?.rolled_up.cost_usd ?? 0),
    },
    content: hasWorktree ? await readContent(project, shown, runs) : undefined,
  }
}

function chooseLimits(root: string, options: TaskRunOptions): TaskFacts['limits'] {
  const { task_rounds, task_budget_usd, rounds } = readLimits(root)
  return {
    rounds: options.rounds ?? task_rounds,
    resumes: rounds,
    budgetUsd: options.budget_usd ?? task_budget_usd,
  }
}

async function readContent(project: Project, { record }: TaskShown, runs: PastRun[]) {
  const { id, worktree: root, base_commit } = record
  const [tree, target, mergeHead] = await Promise.all([
    writeWorktreeTree(root).catch(
      rethrowAs('measurement_failed', `the change in ${root} could not be measured`),
    ),
    findTargetHead(project, id),
    findMergeHead(root),
  ])
  const hasMoved = target !== base_commit
  const base = hasMoved
    ? await findLastSharedCommit(root, 'HEAD', [base_commit, target])
    : base_commit
  const [changed = []] = await Promise.all([
    listPathsChangedSince(root, base, tree),
    compareWithRuns(root, tree, runs),
  ])
  const isUnchanged = changed.length === 0
  return {
    tree,
    base,
    changed,
    hasUnfinishedMerge: mergeHead !== undefined,
    isBehind:
      hasMoved &&
      isUnchanged &&
      (await isMergedInto(root, 'HEAD', target)) &&
      (await isMergedInto(root, base_commit, target)),
    untouchedModules: await findUntouchedModules(record, runs, base),
  }
}

/** Fills in `changedSince`, with one comparison for each tree. */
async function compareWithRuns(root: string, present: string, runs: PastRun[]): Promise<void> {
  const trees = [...new Set(runs.flatMap(({ tree }) => tree ?? []))]
  const changes = await Promise.all(trees.map((tree) => listPathsChangedSince(root, tree, present)))
  for (const run of runs) run.changedSince = changes[trees.indexOf(run.tree ?? '')]
}

/** A Module may also have been added for an edit that is there already. That needs no worker. */
async function findUntouchedModules(record: TaskRecord, runs: PastRun[], base: string) {
  const last = findLastTurn(runs, 'implement')
  const known = last?.briefing?.task_modules ?? record.modules
  const added = record.modules.filter((id) => !known.includes(id))
  if (added.length === 0) return []
  const flags = { base, 'no-dependents': true }
  const { paths } = (await callCommand({ root: record.worktree }, 'impact', flags)).result
  return added.filter((id) => !paths.some(({ owners }) => owners.includes(id)))
}
