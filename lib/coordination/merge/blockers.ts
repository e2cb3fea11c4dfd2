/**
 * Finds everything that would block a merge. Each `check…` function returns its refusal without
 * throwing it, so that --dry-run can list them all.
 */

import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { findBranchCommit } from '../../base/git/refs.ts'
import { isMergedInto } from '../../base/git/revisions.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import {
  parsePullRequestSettings,
  readPullRequestSettings,
} from '../../base/project/pull-request-settings.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { findPrefix, findTop } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'
import { readUncheckedRecord } from '../../kernel/primary/lock.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { committedLogPath, findFreeHistoryKey } from '../closing/history.ts'
import { worktreeRemovalCommand } from '../closing/remove-worktree.ts'
import { deliveryCommand, requireDelivery } from '../closing/require-delivery.ts'
import { checkSessionChanges } from '../closing/session-changes.ts'
import { checkLogReadable } from '../tasks/decision-log.ts'
import { checkWorktreeNotMoved, remedyInWorktree } from '../tasks/missing-worktree.ts'
import type { Task } from '../tasks/record.ts'
import { dirtyWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { checkDiskSpaceForMerge } from './disk-space.ts'
import { computeMergedTree, type MergedTree } from './merged-tree.ts'
import { checkTarget, requireTarget, type Target } from './target.ts'

export interface MergeInspection {
  target?: Target
  /** The task's delivery commit, if it has a valid one. */
  delivery?: string
  /** Whether the target branch already contains the delivery commit. */
  isContained: boolean
  /** Absent if there is nothing to merge. */
  merged?: MergedTree
  /** The name under which the task and its decision log will be kept. */
  historyKey: string
  /** The most important first, because a real merge reports only the first. */
  blockers: Refusal[]
}

export async function inspectMerge(
  project: Project,
  task: Task,
  { into, isDryRun }: { into?: string; isDryRun: boolean },
): Promise<MergeInspection> {
  const { root, gitFolder } = project
  const { record } = task
  const [targetOrRefusal, deliveryOrRefusal] = await Promise.all([
    requireTarget(root, record, into).catch(asRefusal),
    requireDelivery(root, record).catch(asRefusal),
  ])
  const target = targetOrRefusal instanceof Refusal ? undefined : targetOrRefusal
  const delivery = deliveryOrRefusal instanceof Refusal ? undefined : deliveryOrRefusal
  // Without a delivery, a dry run uses the branch's head, so that conflicts show up early.
  const commit = delivery ?? (isDryRun ? await findBranchCommit(root, record.branch) : undefined)
  const hasNewCommits = target && commit && !(await isMergedInto(root, commit, target.head))
  const checkouts = [...new Set([record.worktree, target?.checkout ?? root, root])]
  const merged = hasNewCommits
    ? await computeMergedTree(project, target.head, commit, { isDryRun, checkouts })
    : undefined
  const historyKey = findFreeHistoryKey(project, record)
  const log = { path: findPrefix(root) + committedLogPath(historyKey), change: 'added' } as const
  const findings = await Promise.all([
    checkMergesAllowed(root, record.id) ?? (target && checkTargetTakesMerges(root, record, target)),
    checkWorktreeNotMoved(project, record),
    deliveryOrRefusal,
    checkTaskWorktree(root, record),
    targetOrRefusal,
    target && checkTarget(root, target, merged ? [...merged.changes, log] : []),
    hasNewCommits && checkSessionChanges(root, task, commit, target.head),
    checkEndedWorktrees(project),
    checkLogReadable(task),
    target?.checkout && checkDiskSpaceForMerge(gitFolder, target.checkout, merged?.changes ?? []),
    target && checkConflicts(root, record, target, merged?.conflicts ?? []),
  ])
  const blockers = findings.filter((finding) => finding instanceof Refusal)
  const isContained = Boolean(target && delivery && !merged)
  return { target, delivery, isContained, merged, historyKey, blockers }
}

export function checkMergesAllowed(root: string, id: string): Refusal | undefined {
  if (!readPullRequestSettings(root)) return undefined
  return new Refusal({
    code: 'pull_requests_on',
    reason: 'decision',
    detail: 'this project works by pull requests, so no task is merged in this clone',
    remedy: `Open its pull request with: concorde task publish ${id}. When that is merged, run: concorde task sync`,
  })
}

/** The primary checkout may be on a branch that is older than the setting. */
async function checkTargetTakesMerges(root: string, { id }: TaskRecord, target: Target) {
  if (target.checkout === findTop(root)) return undefined
  const [config] = await readBlobs(root, [`${target.head}:${CONFIG}`])
  if (!parsePullRequestSettings(config)) return undefined
  return new Refusal({
    code: 'pull_requests_on',
    reason: 'decision',
    detail: `${target.branch} works by pull requests, so no task is merged into it in this clone`,
    remedy: `Switch the primary checkout to ${target.branch}, and run: concorde task publish ${id}`,
  })
}

export async function checkTaskWorktree(
  root: string,
  { worktree }: TaskRecord,
): Promise<Refusal | undefined> {
  const paths = await listUncommittedPaths(worktree)
  const remedy = `Discard it, or include it by running in that worktree: ${deliveryCommand(root)}`
  return paths.length > 0 ? dirtyWorktree(worktree, paths, remedy) : undefined
}

function checkConflicts(root: string, record: TaskRecord, { branch }: Target, paths: string[]) {
  if (paths.length === 0) return undefined
  return new Refusal({
    code: 'merge_conflict',
    reason: 'decision',
    explanation: 'conflicts are resolved in the task worktree, not in the primary checkout',
    detail: `${record.branch} and ${branch} conflict in ${listed(paths)}`,
    remedy: remedyInWorktree(
      record,
      `run: git merge ${branch}. Resolve the conflict, commit, then run: ${deliveryCommand(root)}`,
    ),
  })
}

/**
 * Someone may still be working in the worktree of an ended task, where no merge would pick up the
 * changes.
 */
async function checkEndedWorktrees(project: Project): Promise<Refusal | undefined> {
  const history = statePath(project, 'history')
  for (const { name } of listIfPresent(history)) {
    const record = readUncheckedRecord(join(history, name))
    if (record?.closed?.worktree_removed !== false) continue
    // A later task may have its worktree in the same place.
    if (statIfPresent(join(record.worktree, BINDING))) continue
    const paths = await listUncommittedPaths(record.worktree)
    if (paths.length === 0) continue
    return new Refusal({
      code: 'changed_outside',
      reason: 'decision',
      detail: `the ended task ${name} has left uncommitted work in ${record.worktree}: ${listed(paths)}`,
      remedy: `Copy what you need into a new task, then run: ${worktreeRemovalCommand(record.worktree)}`,
    })
  }
  return undefined
}
