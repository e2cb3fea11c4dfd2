/**
 * Commands are tried where a task's checks will run: in a fresh worktree, without the files that Git
 * ignores. What passes only thanks to an earlier build in the user's checkout would fail every task.
 */

import { existsSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { futureRealPath, listIfPresent } from '../../base/files/files.ts'
import { commitTree } from '../../base/git/commit.ts'
import { formatCommitMessage } from '../../base/git/message.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { findCommit } from '../../base/git/revisions.ts'
import { stageAllReadable, writeTree } from '../../base/git/staging.ts'
import { fillSubmodules } from '../../base/git/submodules.ts'
import { addDetachedWorktree, removeWorktree } from '../../base/git/worktrees.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { projectIn } from '../../base/project/subfolder.ts'
import { INSTALLED_PACKAGES } from './files.ts'

/** No task can have this name. It has no leading dot, since some tools skip such a folder. */
const TRIAL = `${WORKTREES}/_setup`

const IDENTITY = { name: 'Concorde', email: 'setup@concorde.invalid' }

/** The worktree holds the checkout as it is now, with its uncommitted changes. No branch or index is touched. */
export async function openTrialWorktree({ root }: Project): Promise<string> {
  const path = projectIn(futureRealPath(join(root, TRIAL)), root)
  using index = new PrivateIndex(root)
  index.copyWorktreeIndex()
  // A task's worktree would not have the files that Git cannot add either.
  await stageAllReadable(index, INSTALLED_PACKAGES)
  const head = await findCommit(root, 'HEAD')
  const commit = await commitTree(root, {
    tree: await writeTree(index),
    parents: head ? [head] : [],
    message: formatCommitMessage(root, { subject: 'Trial of concorde setup' }),
    identity: IDENTITY,
  })
  await addDetachedWorktree(root, path, commit)
  await fillSubmodules(root, path)
  return path
}

/** Also removes one that a killed setup has left. It holds only copies, so nothing is lost. */
export async function removeTrialWorktree({ root }: Project): Promise<void> {
  const path = futureRealPath(join(root, TRIAL))
  rmSync(path, { recursive: true, force: true })
  await removeWorktree(root, projectIn(path, root), { evenIfLocked: true, ignoreRefusal: true })
  if (existsSync(dirname(path)) && listIfPresent(dirname(path)).length === 0)
    rmdirSync(dirname(path))
}
