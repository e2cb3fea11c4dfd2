/**
 * Finds everything that would block a merge. Each `check…` function returns its refusal without
 * throwing it, so that --dry-run can list them all.
 */
import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'
import { isMergedIntoHead, requireCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { listed } from '../../base/text/text.ts'
import { readUncheckedRecord } from '../../kernel/primary/lock.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { worktreeRemovalCommand } from '../closing/remove-worktree.ts'
import { checkNotOwnBranch, deliveryCommand, requireDelivery } from '../closing/require-delivery.ts'
import { checkLogReadable } from '../tasks/decision-log.ts'
import { checkWorktreeNotMoved } from '../tasks/missing-worktree.ts'
import type { Task } from '../tasks/record.ts'
import { dirtyWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { checkDiskSpaceForMerge } from './disk-space.ts'

export interface MergeInspection {
  /** The primary checkout's branch. Empty for a detached HEAD. */
  branch: string
  /** The primary checkout's commit before the merge. */
  before: string
  /** The task's delivery commit, if it has a valid one. */
  checked?: string
  /** Whether the primary branch already contains the delivery commit. */
  contained: boolean
  /** The most important first, because a real merge reports only the first. */
  blockers: Refusal[]
}

export async function inspectMerge(project: Project, task: Task): Promise<MergeInspection> {
  const { root } = project
  const { record } = task
  const [branch, before, deliveryOrRefusal] = await Promise.all([
    readCurrentBranch(root),
    requireCommit(root, 'HEAD'),
    requireDelivery(root, record).catch(asRefusal),
  ])
  const checked = typeof deliveryOrRefusal === 'string' ? deliveryOrRefusal : undefined
  const contained = checked !== undefined && (await isMergedIntoHead(root, checked))
  const findings = await Promise.all([
    checkWorktreeNotMoved(project, record),
    deliveryOrRefusal,
    checkTaskWorktree(root, record),
    checkPrimaryCheckout(root, branch),
    checkNotOwnBranch(record, branch),
    checked && !contained && checkIgnoredFiles(root, checked),
    checkEndedWorktrees(project),
    checkLogReadable(task),
    checked && checkDiskSpaceForMerge(project, checked),
  ])
  const blockers = findings.filter((finding) => finding instanceof Refusal)
  return { branch, before, checked, contained, blockers }
}

function primaryDirty(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'primary_dirty', reason: 'decision', detail, remedy })
}

export function uncommittedInPrimary(paths: string[]): Refusal {
  return primaryDirty(
    `the primary checkout has uncommitted work: ${listed(paths)}`,
    'Commit it, or stash it with: git stash --include-untracked. For a submodule, run: git submodule update',
  )
}

async function checkTaskWorktree(
  root: string,
  { worktree }: TaskRecord,
): Promise<Refusal | undefined> {
  const paths = await listUncommittedPaths(worktree)
  const remedy = `Discard it, or include it by running in that worktree: ${deliveryCommand(root)}`
  return paths.length > 0 ? dirtyWorktree(worktree, paths, remedy) : undefined
}

async function checkPrimaryCheckout(root: string, branch: string): Promise<Refusal | undefined> {
  if (!branch) {
    return primaryDirty(
      'the primary checkout is on no branch',
      'Finish any rebase or bisect there, then run: git switch BRANCH',
    )
  }
  const [mergeHead, paths] = await Promise.all([findMergeHead(root), listUncommittedPaths(root)])
  if (mergeHead) {
    return primaryDirty(
      `the primary checkout is in the middle of merging ${mergeHead}`,
      'Finish that merge with git commit, or cancel it with: git merge --abort',
    )
  }
  return paths.length > 0 ? uncommittedInPrimary(paths) : undefined
}

/** A Git merge silently overwrites ignored files, and undoing the merge could not restore them. */
async function checkIgnoredFiles(root: string, checked: string): Promise<Refusal | undefined> {
  const paths = (await diffTrees(root, 'HEAD', checked))
    .filter(({ path, change }) => change === 'added' && statIfPresent(join(root, path))?.isFile())
    .map(({ path }) => path)
  if (paths.length === 0) return undefined
  return primaryDirty(
    `the merge would overwrite untracked files in the primary checkout: ${listed(paths)}`,
    'Move them out of the primary checkout, or remove them from the task with git rm.',
  )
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
