/** The only step of a merge that touches the user's branch and files. */
import { readFileSync, rmdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { restoreFiles } from '../../base/git/checkout.ts'
import { diffIndex, diffTrackedFiles, diffTrees, type TrackedChange } from '../../base/git/diff.ts'
import { fastForward } from '../../base/git/merge.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { branchRef, findBranchCommit, moveRef } from '../../base/git/refs.ts'
import { loadIndex, removeFromIndex } from '../../base/git/staging.ts'
import type { Target } from './target.ts'

/** Moves the target's branch to `commit`, with its files if it is checked out. Returns warnings. */
export async function moveTarget(
  root: string,
  { branch, head, checkout }: Target,
  commit: string,
): Promise<string[]> {
  try {
    if (checkout) return await fastForward(checkout, branch, commit)
    const reason = 'concorde: fast-forward'
    await moveRef(root, branchRef(branch), { from: head, to: commit, reason })
    return []
  } catch (error) {
    // Ctrl-C may have stopped Git in the post-merge hook, when the branch had moved already.
    if ((await findBranchCommit(root, branch)) === commit) return []
    throw new Refusal({
      code: 'git_failed',
      reason: 'environment',
      detail: `Git could not move ${branch} to the checked commit`,
      remedy: 'Fix what Git reports, then run the command again.',
      causes: [asRefusal(error)],
    })
  }
}

/**
 * Git writes a fast-forward's files before it moves the branch, so a kill or a full disk can leave some
 * of them. This puts back only files that hold nothing but what Git was writing.
 */
export async function undoPartialCheckout(checkout: string, before: string, after: string) {
  const [planned, onDisk, staged] = await Promise.all([
    diffTrees(checkout, before, after),
    diffTrackedFiles(checkout, { commit: before }),
    diffIndex(checkout, before),
  ])
  const touched = new Set([...onDisk, ...staged].map(({ path }) => path))
  // If Git refused before it wrote anything, as when the index is locked, nothing is left here.
  const changes = planned.filter(
    ({ path, change }) =>
      touched.has(path) || (change === 'added' && statIfPresent(join(checkout, path))),
  )
  if (changes.length === 0) return
  using index = new PrivateIndex(checkout)
  await loadIndex(index, after)
  const differing = new Set((await diffTrackedFiles(index)).map(({ path }) => path))
  const isGits = async ({ path, change, object }: TrackedChange) => {
    const stats = statIfPresent(join(checkout, path))
    if (!stats) return true
    if (stats.isDirectory() || change === 'deleted') return false
    if (!differing.has(path)) return true
    const [whole] = stats.isFile() ? await readBlobs(checkout, [object]) : []
    if (!whole || stats.size >= whole.length) return false
    return whole.subarray(0, stats.size).equals(readFileSync(join(checkout, path)))
  }
  const selectGits = async (candidates: TrackedChange[]) => {
    const paths: string[] = []
    for (const each of candidates) if (await isGits(each)) paths.push(each.path)
    return paths
  }
  // The new files go first: that frees space, and an old file may belong where their folder is.
  const added = await selectGits(changes.filter(({ change }) => change === 'added'))
  for (const path of added) removeWithEmptyFolders(checkout, path)
  await removeFromIndex(checkout, added)
  const others = await selectGits(changes.filter(({ change }) => change !== 'added'))
  await restoreFiles(
    checkout,
    before,
    others.filter((path) => !isBelowFile(checkout, path)),
  )
}

function removeWithEmptyFolders(root: string, path: string): void {
  if (!statIfPresent(join(root, path))) return
  rmSync(join(root, path))
  for (const folder of foldersAbove(path).map((each) => join(root, each))) {
    if (listIfPresent(folder).length > 0) return
    rmdirSync(folder)
  }
}

/** To restore such a path, Git would delete the file that is in its way. */
function isBelowFile(root: string, path: string): boolean {
  return foldersAbove(path).some(
    (folder) => statIfPresent(join(root, folder.slice(0, -1)))?.isDirectory() === false,
  )
}
