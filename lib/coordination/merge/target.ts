/** The branch that a task is merged into, and whether it can be moved without losing anything. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import type { GitChange } from '../../base/git/diff.ts'
import { listHiddenEdits } from '../../base/git/hidden-edits.ts'
import { findLinkedCheckout } from '../../base/git/merge.ts'
import { SUBMODULE_MODE } from '../../base/git/objects.ts'
import {
  describeHowToEnd,
  findOperationInProgress,
  isBeingRebased,
} from '../../base/git/operations.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { findBranchCommit, readCurrentBranch } from '../../base/git/refs.ts'
import { readStatus } from '../../base/git/status.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'

export interface Target {
  branch: string
  head: string
  /** The top of the worktree that has the branch checked out, if any has. */
  checkout?: string
}

/** A task that 0.1.0 opened, or one opened on a detached HEAD, goes into the current branch. */
export async function requireTarget(
  root: string,
  record: TaskRecord,
  into?: string,
): Promise<Target> {
  const branch = into ?? record.target_branch ?? (await readCurrentBranch(root))
  const otherBranch = `concorde task merge ${record.id} --into BRANCH`
  if (!branch) {
    throw primaryDirty(
      'the primary checkout is on no branch',
      `Finish any rebase or bisect there and run: git switch BRANCH, or run: ${otherBranch}`,
    )
  }
  if (branch === record.branch) {
    throw primaryDirty(
      `the task would be merged into ${branch}, the task's own branch`,
      `Name the branch to merge into, with: ${otherBranch}`,
    )
  }
  const target = await findTarget(root, branch)
  if (target) return target
  throw new Refusal({
    code: 'unknown_revision',
    detail: into
      ? `there is no branch ${branch}`
      : `the task ${record.id} came from the branch ${branch}, which no longer exists`,
    remedy: `Name the branch to merge into, with: ${otherBranch}`,
  })
}

export async function findTarget(root: string, branch: string): Promise<Target | undefined> {
  const [head, current] = await Promise.all([
    findBranchCommit(root, branch),
    readCurrentBranch(root),
  ])
  if (!head) return undefined
  return {
    branch,
    head,
    checkout: current === branch ? findTop(root) : await findLinkedCheckout(root, branch),
  }
}

/** Uncommitted work blocks a merge only where the merge would write. The paths of `changes` start at the top. */
export async function checkTarget(
  root: string,
  { branch, checkout }: Target,
  changes: Pick<GitChange, 'path' | 'change' | 'mode'>[],
): Promise<Refusal | undefined> {
  if (!checkout) {
    // Aborting the rebase would put the branch back, and so drop the merge.
    if (!(await isBeingRebased(root, branch))) return undefined
    return primaryDirty(`${branch} is in the middle of a git rebase`, describeHowToEnd('rebase'))
  }
  const place = checkout === findTop(root) ? 'the primary checkout' : `the worktree ${checkout}`
  if (!existsSync(checkout)) {
    return primaryDirty(
      `${place} has ${branch} checked out, but is gone`,
      'Run: git worktree prune',
    )
  }
  const operation = await findOperationInProgress(checkout)
  if (operation) {
    return primaryDirty(
      `${place} is in the middle of a git ${operation}`,
      describeHowToEnd(operation),
    )
  }
  const [edited, untracked] = await Promise.all([
    listEditedPaths(checkout, changes),
    listUntrackedInTheWay(checkout, changes),
  ])
  if (edited.length > 0) {
    return primaryDirty(
      `the merge would overwrite uncommitted work in ${place}: ${listed(edited)}`,
      'Commit it, or stash it with: git stash',
    )
  }
  if (untracked.length === 0) return undefined
  return primaryDirty(
    `the merge would overwrite untracked files in ${place}: ${listed(untracked)}`,
    'Move them elsewhere, or remove that path from the task with git rm.',
  )
}

async function listEditedPaths(checkout: string, changes: { path: string }[]): Promise<string[]> {
  const written = new Set(changes.map(({ path }) => path))
  using index = new PrivateIndex(checkout)
  index.copyWorktreeIndex()
  // Git does not update submodules in a merge, so their state does not matter.
  const shown = await readStatus(checkout, { withoutSubmodules: true })
  const edited = shown.flatMap(({ path, isUntracked }) => (isUntracked ? [] : path))
  return [...edited, ...(await listHiddenEdits(index))].filter((path) => written.has(path))
}

/** Ignored files count too: a file at a new path, a folder in a new file's place, or the reverse. */
async function listUntrackedInTheWay(
  checkout: string,
  changes: Pick<GitChange, 'path' | 'change' | 'mode'>[],
): Promise<string[]> {
  const tracked = new Set(changes.flatMap(({ path, change }) => (change === 'added' ? [] : path)))
  const written = changes.filter(({ change }) => change !== 'deleted')
  const parents = new Set(written.flatMap(({ path }) => foldersAbove(path).map(withoutSlash)))
  const isFolder = (path: string) => statIfPresent(join(checkout, path))?.isDirectory()
  const files = [...parents, ...written.map(({ path }) => path)].filter(
    (path) => !tracked.has(path) && isFolder(path) === false,
  )
  const folders = written
    .filter(({ path, mode }) => mode !== SUBMODULE_MODE && isFolder(path))
    .map(({ path }) => path)
  const repositories = folders.filter((path) => existsSync(join(checkout, path, '.git')))
  const inFolders = await readStatus(checkout, { paths: folders, withIgnored: true })
  return [...files, ...repositories, ...inFolders.map(({ path }) => path)]
}

function primaryDirty(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'primary_dirty', reason: 'decision', detail, remedy })
}
