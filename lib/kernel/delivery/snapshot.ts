/** Records a worktree as it is now. The user's own index stays as it is. */

import { listUntrackedFiles } from '../../base/git/list-files.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { removeFromIndex, stageAll, writeTree } from '../../base/git/staging.ts'
import { remember } from '../../base/memory/answers.ts'
import { listPossiblePlaceholders } from '../../base/ownership/placeholders.ts'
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
    using index = new PrivateIndex(root)
    await stageWorktree(index, stage)
    return await writeTree(index)
  }
  return stage === stageAll ? remember(['tree', root], write) : write()
}
