import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'
import { isMergedIntoHead, requireCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { listed } from '../../base/text/text.ts'
import { uncheckedRecord } from '../../kernel/primary/lock.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { worktreeRemovalCommand } from '../closing/remove-worktree.ts'
import { refusalIfOwnBranch, requireDelivery } from '../closing/require-delivery.ts'
import { checkLogReadable } from '../tasks/decision-log.ts'
import { checkWorktreeNotMoved } from '../tasks/missing-worktree.ts'
import type { Task } from '../tasks/record.ts'
import { dirtyWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { checkDiskSpaceForMerge } from './disk-space.ts'

export interface MergeInspection {
  branch: string
  before: string
  /** The delivery commit, unless the task has none to merge. */
  checked?: string
  contained: boolean
  /** All that stands in the merge's way, the weightiest first. */
  blockers: Refusal[]
}

export async function inspectMerge(project: Project, task: Task): Promise<MergeInspection> {
  const { root } = project
  const { record } = task
  const [branch, before, deliveryOrRefusal] = await Promise.all([
    readCurrentBranch(root),
    requireCommit(root, 'HEAD'),
    requireDelivery(root, record).catch((refusal: Refusal) => refusal),
  ])
  const checked = typeof deliveryOrRefusal === 'string' ? deliveryOrRefusal : undefined
  const contained = checked !== undefined && (await isMergedIntoHead(root, checked))
  const findings = await Promise.all([
    checkWorktreeNotMoved(project, record),
    deliveryOrRefusal,
    checkTaskWorktree(record),
    checkPrimaryCheckout(root, branch),
    refusalIfOwnBranch(record, branch),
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
    'Commit it, or put it aside with: git stash --include-untracked. For a submodule, run: git submodule update',
  )
}

async function checkTaskWorktree({ worktree }: TaskRecord): Promise<Refusal | undefined> {
  const paths = await listUncommittedPaths(worktree)
  const remedy = 'Deliver again to have it merged, or discard it.'
  return paths.length > 0 ? dirtyWorktree(worktree, paths, remedy) : undefined
}

async function checkPrimaryCheckout(root: string, branch: string): Promise<Refusal | undefined> {
  if (!branch) {
    return primaryDirty(
      'the primary checkout is on no branch',
      'Finish any rebase or bisection there, and switch to the branch to merge into.',
    )
  }
  const [mergeHead, paths] = await Promise.all([findMergeHead(root), listUncommittedPaths(root)])
  if (mergeHead) {
    return primaryDirty(
      `the primary checkout is in the middle of merging ${mergeHead}`,
      'Conclude that with git commit, or give it up with: git merge --abort',
    )
  }
  return paths.length > 0 ? uncommittedInPrimary(paths) : undefined
}

/** Git overwrites an ignored file without a word, and no undo could bring it back. */
async function checkIgnoredFiles(root: string, checked: string): Promise<Refusal | undefined> {
  const paths = (await diffTrees(root, 'HEAD', checked))
    .filter(({ path, change }) => change === 'added' && statIfPresent(join(root, path))?.isFile())
    .map(({ path }) => path)
  if (paths.length === 0) return undefined
  return primaryDirty(
    `the task has files that the primary checkout holds untracked: ${listed(paths)}`,
    'Move them away, or take them out of the task.',
  )
}

/** Someone may be working on in an ended task's worktree, whose changes no merge will ever take. */
async function checkEndedWorktrees(project: Project): Promise<Refusal | undefined> {
  const history = statePath(project, 'history')
  for (const { name } of listIfPresent(history)) {
    const record = uncheckedRecord(join(history, name))
    if (record?.closed?.worktree_removed !== false) continue
    // A later task may have its worktree in the same place.
    if (statIfPresent(join(record.worktree, BINDING))) continue
    const paths = await listUncommittedPaths(record.worktree)
    if (paths.length === 0) continue
    return new Refusal({
      code: 'changed_outside',
      reason: 'decision',
      detail: `the ended task ${name} has left uncommitted work in ${record.worktree}: ${listed(paths)}`,
      remedy: `Carry what you need of it into a new task, then run: ${worktreeRemovalCommand(record.worktree)}`,
    })
  }
  return undefined
}
