/** Records a worktree as it is now. What the user has staged stays as it is. */

import { join } from 'node:path'
import { statIfPresent } from '../../base/files/files.ts'
import { listUntrackedFiles } from '../../base/git/list-files.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { removeFromIndex, stageAll, writeTree } from '../../base/git/staging.ts'
import { readStatus } from '../../base/git/status.ts'
import { remember } from '../../base/memory/answers.ts'
import { listPossiblePlaceholders } from '../../base/ownership/placeholders.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import { BINDING } from '../records/binding.ts'

/** Stages all that Git does not ignore, but never the binding or a sandbox's placeholders. */
export async function stageWorktree(index: PrivateIndex, stage = stageAll): Promise<void> {
  index.copyWorktreeIndex()
  const candidates = listPossiblePlaceholders(index.root)
  const placeholders = candidates.length > 0 ? await listUntrackedFiles(index, candidates) : []
  await stage(index)
  await removeFromIndex(
    index,
    [BINDING, ...placeholders].filter((path) => index.mayHold(path)),
  )
}

/** Stores what `stageWorktree` stages as a Git tree, and returns the tree's id. */
export function writeWorktreeTree(root: string, stage = stageAll): Promise<string> {
  const write = async () => {
    await saveIndexOfNewWorktree(root)
    using index = new PrivateIndex(root)
    await stageWorktree(index, stage)
    return await writeTree(index)
  }
  return stage === stageAll ? remember(['tree', root], write) : write()
}

/**
 * Git rereads every file that is as new as the index, to the second, and in a new task's worktree that is
 * most of them. Saving the index in a later second, as any `git status` does, ends that.
 */
async function saveIndexOfNewWorktree(root: string): Promise<void> {
  const secondOf = (file: string) => Math.floor((statIfPresent(file)?.mtimeMs ?? Number.NaN) / 1000)
  const savedAt = secondOf(join(findOwnGitFolder(root), 'index'))
  if (savedAt <= secondOf(join(root, BINDING)) && savedAt + 1 < Date.now() / 1000) {
    await readStatus(root, { paths: [BINDING], refreshIndex: true }).catch(() => {})
  }
}
